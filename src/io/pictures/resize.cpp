#include "io/pictures/resize.h"

#include <algorithm>
#include <cmath>

namespace cda {
namespace {

/// Calls use(j, share) for each of `from` old cells under cell `i` of `to` new ones. The shares add up to 1.
template <class Use>
void for_each_covered(std::size_t i, std::size_t from, std::size_t to, Use use) {
  // On a line of length from · to, an old cell is `to` long and a new one `from`.
  const std::size_t start = i * from;
  const std::size_t end = start + from;
  for (std::size_t j = start / to; j * to < end; ++j) {
    const std::size_t overlap = std::min(end, (j + 1) * to) - std::max(start, j * to);
    use(j, static_cast<double>(overlap) / static_cast<double>(from));
  }
}

double channel_of(std::span<const double> pixel, std::size_t channel, std::size_t channels) {
  if (pixel.size() == 1) return pixel[0];
  return channels == 1 ? 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2] : pixel[channel];
}

}  // namespace

template <class T>
void resize_into(const Pixels& pixels, const ImageShape& shape, std::uint32_t white, std::span<T> out) {
  const std::uint32_t gain = white / pixels.white;
  if (ImageShape{pixels.height, pixels.width, pixels.channels} == shape) {
    std::ranges::transform(pixels.samples, out.begin(),
                           [=](std::uint32_t sample) { return static_cast<T>(gain * sample); });
    return;
  }
  std::vector<double> line(pixels.width * pixels.channels);
  auto next = out.begin();
  for (std::size_t y = 0; y < shape.height; ++y) {
    std::ranges::fill(line, 0);
    for_each_covered(y, pixels.height, shape.height, [&](std::size_t old_y, double share) {
      for (std::size_t k = 0; k < line.size(); ++k)
        line[k] += share * pixels.samples[old_y * line.size() + k];
    });
    for (std::size_t x = 0; x < shape.width; ++x) {
      for (std::size_t c = 0; c < shape.channels; ++c) {
        double mean = 0;
        for_each_covered(x, pixels.width, shape.width, [&](std::size_t old_x, double share) {
          mean += share * channel_of({&line[old_x * pixels.channels], pixels.channels}, c, shape.channels);
        });
        *next++ = static_cast<T>(std::lround(gain * mean));
      }
    }
  }
}

template void resize_into(const Pixels&, const ImageShape&, std::uint32_t, std::span<std::uint8_t>);
template void resize_into(const Pixels&, const ImageShape&, std::uint32_t, std::span<float>);

}  // namespace cda
