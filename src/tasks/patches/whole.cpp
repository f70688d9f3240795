#include "tasks/patches/whole.h"

#include <fmt/format.h>

#include <cmath>

#include "cda/error.h"
#include "core/threads.h"
#include "modality/patches/smooth_fill.h"

namespace cda {
namespace {

constexpr std::size_t least_side = 16;
constexpr float greatest_value = 1e15F;  // Its square, summed over a patch, stays finite.

bool is_lost(float value) {
  return std::isnan(value);
}

}  // namespace

void require_usable(const Raster& picture) {
  const auto refuse = [&](std::string_view fault) {
    throw InputError(fmt::format("'{}' {}.", picture.file, fault));
  };
  if (std::min(picture.height, picture.width) < least_side) {
    refuse(fmt::format("has {}x{} pixels, too few to cut into patches. Give pictures of at least {}x{}",
                       picture.height, picture.width, least_side, least_side));
  }
  if (std::ranges::any_of(picture.values, [](float value) { return std::abs(value) > greatest_value; }))
    refuse("has a value that is infinite, or beyond 1e15. Mark lost pixels with NaN");
  if (std::ranges::all_of(picture.values, is_lost))
    refuse("has lost all its pixels. Check the mask, or remove it");
  const auto [lowest, highest] = range_of(picture);
  if (highest > lowest && highest - lowest < 1e-4F * std::abs(highest) && std::abs(highest) > UINT16_MAX)
    refuse("varies too little beside its offset for float32 to hold the detail. Subtract the offset first");
}

bool has_lost_pixels(const Raster& picture) {
  return std::ranges::any_of(picture.values, is_lost);
}

Raster smoothly_filled(Raster picture) {
  if (!has_lost_pixels(picture)) return picture;
  Matrix plane(picture.height, picture.width);
  for (std::size_t c = 0; c < picture.channels; ++c) {
    for (std::size_t k = 0; k < picture.pixels(); ++k)
      plane.data()[k] = picture.values[k * picture.channels + c];
    fill_smoothly(plane);
    for (std::size_t k = 0; k < picture.pixels(); ++k)
      picture.values[k * picture.channels + c] = plane.data()[k];
  }
  return picture;
}

PictureNoise inpainting_scale(const Raster& picture) {
  double count = 0;
  double mean = 0;
  double squares = 0;
  for (const float value : picture.values) {
    if (is_lost(value)) continue;
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
  return gaussian_noise(squares > 0 ? 0.15 * std::sqrt(squares / count) : 1, picture.channels);
}

void map_tiles(Raster& result, std::size_t margin, std::string_view task, const Context& context,
               const std::function<Planes(const Window&)>& work) {
  const std::vector<Window> tiles = tiles_of(result.height, result.width, 256);
  const auto together = static_cast<std::size_t>(omp_get_max_threads());
  for (std::size_t first = 0; first < tiles.size(); first += together) {
    const std::size_t count = std::min(together, tiles.size() - first);
    in_parallel(count, [&](std::size_t i) {
      const Window& tile = tiles[first + i];
      const Planes planes = work(tile);
      for (std::size_t y = 0; y < tile.height; ++y) {
        float* value = &result.values[((tile.top + y) * result.width + tile.left) * planes.size()];
        for (std::size_t x = 0; x < tile.width; ++x) {
          for (const Matrix& plane : planes) *value++ = plane(margin + y, margin + x);
        }
      }
    });
    context.report({task, first + count, tiles.size(), "tiles"});
  }
}

}  // namespace cda
