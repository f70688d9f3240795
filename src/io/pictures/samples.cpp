#include "io/pictures/samples.h"

#include <fmt/format.h>

#include <array>

#include "cda/error.h"
#include "core/memory.h"

namespace cda {
namespace {

constexpr std::size_t max_pixels = 120'000'000;
constexpr std::array depth_names{"uint8", "uint16", "uint32", "int8", "int16", "int32", "float32", "float64"};

}  // namespace

std::string to_string(Depth depth) {
  return depth_names.at(static_cast<std::size_t>(depth));
}

Depth depth_named(std::string_view name) {
  const auto* found = std::ranges::find(depth_names, name);
  if (found == depth_names.end()) throw InputError(fmt::format("a picture cannot hold {}.", name));
  return static_cast<Depth>(found - depth_names.begin());
}

std::optional<Depth> depth_of(char kind, std::size_t bytes) {
  for (std::size_t k = 0; k < depth_names.size(); ++k) {
    const auto depth = static_cast<Depth>(k);
    if (depth_names[k][0] == kind && with_type_of(depth, [](auto sample) { return sizeof(sample); }) == bytes)
      return depth;
  }
  return {};
}

std::optional<float> Raster::white() const {
  if (depth != Depth::uint8 && depth != Depth::uint16) return {};
  return depth == Depth::uint8 ? 255 : 65535;
}

void refuse_damaged_picture(std::string_view reason) {
  throw PictureFault(
      fmt::format("is damaged, or no PNG, JPEG or TIFF picture ({}). Replace or remove it", reason));
}

Raster header_of(std::size_t height, std::size_t width, std::size_t channels, Depth depth) {
  if (height == 0 || width == 0) refuse_damaged_picture("it has no pixels");
  if (height <= max_pixels / width) return {height, width, channels, depth};
  throw PictureFault(fmt::format("has {}x{} pixels, past the limit of {} in all. Make it smaller first",
                                 height, width, max_pixels));
}

void make_room(Raster& raster, bool has_alpha) {
  const std::size_t size = raster.pixels() * raster.channels;
  const bool is_wide =
      raster.depth == Depth::uint32 || raster.depth == Depth::int32 || raster.depth == Depth::float64;
  if (size > 10'000'000)
    require_memory(static_cast<double>(size) * (is_wide ? 20 : 12), "the picture", "Cut it into parts.");
  raster.values.resize(size);
  raster.alpha.resize(has_alpha ? raster.pixels() : 0);
  raster.exact.resize(is_wide ? size : 0);
}

}  // namespace cda
