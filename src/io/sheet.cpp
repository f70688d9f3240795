#include "io/sheet.h"
#include "core/chunks.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace cda {
namespace {

constexpr std::size_t gap = 1;

/// 0 … 1 as a byte. What lies outside is clipped, and NaN is 0.
std::uint8_t to_byte(float fraction) {
  return fraction > 0 ? static_cast<std::uint8_t>(std::lround(255 * std::min(fraction, 1.0F))) : 0;
}

Shades symmetric_shades(std::span<const float> values) {
  float peak = 0;
  for (const float value : values) peak = std::max(peak, std::abs(value));
  return {-peak, peak};
}

std::size_t tile_width(const ImageShape& shape) {
  return shape.channels == 2 ? 2 * shape.width : shape.width;
}

Pixel tile_pixel(std::span<const float> values, const ImageShape& shape, Shades shades, std::size_t y,
                 std::size_t x) {
  const auto shade = [&](std::size_t channel) {
    const float value = values[shape.index(y, x % shape.width, channel)];
    return to_byte(shades.white > shades.black ? (value - shades.black) / (shades.white - shades.black)
                                               : 0.5F);
  };
  if (shape.channels >= 3) return {shade(0), shade(1), shade(2), 255};
  const std::uint8_t grey = shade(x / shape.width);
  return {grey, grey, grey, 255};
}

}  // namespace

Picture image_sheet(const Matrix& rows, const ImageShape& shape, std::size_t across,
                    std::optional<Shades> shades) {
  const std::size_t width = tile_width(shape);
  const std::size_t lines = divide_up(rows.rows(), across);
  Picture sheet(lines * (shape.height + gap) - gap, across * (width + gap) - gap);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    const Shades tile_shades = shades ? *shades : symmetric_shades(rows.row(i));
    const std::size_t top = i / across * (shape.height + gap);
    const std::size_t left = i % across * (width + gap);
    for (std::size_t y = 0; y < shape.height; ++y) {
      for (std::size_t x = 0; x < width; ++x)
        sheet(top + y, left + x) = tile_pixel(rows.row(i), shape, tile_shades, y, x);
    }
  }
  return sheet;
}

Picture heat_map(const Matrix& values, float limit) {
  Picture map(values.rows(), values.cols());
  std::ranges::transform(values.values(), map.data(), [=](float value) {
    const std::uint8_t opacity = to_byte(std::abs(value) / limit);
    return value < 0 ? Pixel{47, 116, 224, opacity} : Pixel{232, 104, 26, opacity};
  });
  return map;
}

}  // namespace cda
