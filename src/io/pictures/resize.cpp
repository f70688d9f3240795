#include "io/pictures/resize.h"

#include <algorithm>
#include <cmath>

#include "io/pictures/orientation.h"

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

Raster as_shown(Raster raster) {
  const double white = raster.white().value_or(0);
  for (std::size_t k = 0; white > 0 && k < raster.values.size(); ++k) {
    float& value = raster.values[k];
    if (raster.tags.is_inverted) value = static_cast<float>(white) - value;
    if (raster.alpha.empty() || raster.tags.alpha == PictureTags::Alpha::other) continue;
    const double opacity = raster.alpha[k / raster.channels] / white;
    const double shown = value * (raster.tags.alpha == PictureTags::Alpha::premultiplied ? 1 : opacity) +
                         white * (1 - opacity);
    value = static_cast<float>(std::round(std::min(shown, white)));
  }
  const std::uint16_t orientation = raster.tags.orientation;
  return upright(std::move(raster), orientation);
}

template <class T>
void resize_into(const Raster& raster, const ImageShape& shape, std::optional<float> white,
                 std::span<T> out) {
  const float gain = white ? *white / raster.white().value_or(*white) : 1;
  if (ImageShape{raster.height, raster.width, raster.channels} == shape) {
    std::ranges::transform(raster.values, out.begin(),
                           [=](float value) { return static_cast<T>(gain * value); });
    return;
  }
  std::vector<double> line(raster.width * raster.channels);
  auto next = out.begin();
  for (std::size_t y = 0; y < shape.height; ++y) {
    std::ranges::fill(line, 0);
    for_each_covered(y, raster.height, shape.height, [&](std::size_t old_y, double share) {
      for (std::size_t k = 0; k < line.size(); ++k) line[k] += share * raster.values[old_y * line.size() + k];
    });
    for (std::size_t x = 0; x < shape.width; ++x) {
      for (std::size_t c = 0; c < shape.channels; ++c) {
        double mean = 0;
        for_each_covered(x, raster.width, shape.width, [&](std::size_t old_x, double share) {
          mean += share * channel_of({&line[old_x * raster.channels], raster.channels}, c, shape.channels);
        });
        *next++ = static_cast<T>(white ? std::round(gain * mean) : mean);
      }
    }
  }
}

template void resize_into(const Raster&, const ImageShape&, std::optional<float>, std::span<std::uint8_t>);
template void resize_into(const Raster&, const ImageShape&, std::optional<float>, std::span<float>);

}  // namespace cda
