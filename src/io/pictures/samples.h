#pragma once

// What all formats share: the limit on a picture's size, and the way between its values and a file's samples.

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "cda/raster.h"

namespace cda {

/// What is wrong with a picture's file, as the rest of a sentence that names it.
struct PictureFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse_damaged_picture(std::string_view reason);

/// A raster without values. Throws PictureFault for one of no pixels, or of too many.
Raster header_of(std::size_t height, std::size_t width, std::size_t channels, Depth depth);

void make_room(Raster& raster, bool has_alpha);

/// Calls `use` with a number of the depth's type.
template <class Use>
auto with_type_of(Depth depth, Use use) {
  switch (depth) {
    case Depth::uint8:
      return use(std::uint8_t{});
    case Depth::uint16:
      return use(std::uint16_t{});
    case Depth::uint32:
      return use(std::uint32_t{});
    case Depth::int8:
      return use(std::int8_t{});
    case Depth::int16:
      return use(std::int16_t{});
    case Depth::int32:
      return use(std::int32_t{});
    case Depth::float32:
      return use(float{});
    default:
      return use(double{});
  }
}

/// The depth of `bytes` that NumPy calls kind 'u', 'i' or 'f', if there is one.
std::optional<Depth> depth_of(char kind, std::size_t bytes);

inline std::size_t samples_in_a_pixel(const Raster& raster) {
  return raster.channels + (raster.alpha.empty() ? 0 : 1);
}

/// Alpha is the channel after the colours.
template <class T>
void set_sample(Raster& raster, std::size_t pixel, std::size_t channel, T sample) {
  const std::size_t at = pixel * raster.channels + channel;
  (channel < raster.channels ? raster.values[at] : raster.alpha[pixel]) = static_cast<float>(sample);
  if (channel < raster.channels && !raster.exact.empty()) raster.exact[at] = sample;
}

template <class T>
T sample_of(const Raster& raster, std::size_t pixel, std::size_t channel) {
  const std::size_t at = pixel * raster.channels + channel;
  double value = channel < raster.channels ? raster.values[at] : raster.alpha[pixel];
  if (channel < raster.channels && !raster.exact.empty() && static_cast<float>(raster.exact[at]) == value)
    value = raster.exact[at];
  if constexpr (std::is_integral_v<T>)
    value =
        std::clamp<double>(std::rint(value), std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
  return static_cast<T>(value);
}

/// Takes line y from `samples`, which has all channels of each pixel in turn.
template <class T>
void set_line(Raster& raster, std::size_t y, const T* samples) {
  for (std::size_t pixel = y * raster.width; pixel < (y + 1) * raster.width; ++pixel) {
    for (std::size_t c = 0; c < samples_in_a_pixel(raster); ++c) set_sample(raster, pixel, c, *samples++);
  }
}

/// The way back, for `count` channels from `first` on.
template <class T>
std::vector<T> line_of(const Raster& raster, std::size_t y, std::size_t first, std::size_t count) {
  std::vector<T> samples(raster.width * count);
  for (std::size_t k = 0; k < samples.size(); ++k)
    samples[k] = sample_of<T>(raster, y * raster.width + k / count, first + k % count);
  return samples;
}

}  // namespace cda
