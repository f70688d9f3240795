#include "reproduce/shrink.h"

#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "core/random.h"
#include "io/pictures/resize.h"

namespace cda {
namespace {

constexpr std::size_t least_side = 4;

Dataset some_of(const Dataset& data, std::size_t most) {
  if (data.rows.count() <= most) return data;
  std::vector<std::size_t> chosen = Key(0, Purpose::split).permutation(data.rows.count());
  chosen.resize(most);
  std::ranges::sort(chosen);
  return data.select(chosen);
}

/// A channel at a time, since NORB's two are neither grey nor colour.
Rows resized(const Rows& rows, std::size_t height, std::size_t width) {
  const ImageShape from = rows.image().value();
  const ImageShape to{height, width, from.channels, true};
  const auto bytes = std::make_shared<std::vector<std::uint8_t>>(rows.count() * to.channels * height * width);
  std::span<std::uint8_t> rest = *bytes;
  std::vector<float> row(rows.width());
  Raster plane{from.height, from.width, 1, Depth::uint8, std::vector<float>(from.height * from.width)};
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    for (std::size_t channel = 0; channel < from.channels; ++channel) {
      for (std::size_t at = 0; at < plane.values.size(); ++at)
        plane.values[at] = row[from.index(at / from.width, at % from.width, channel)];
      resize_into(plane, {height, width}, plane.white(), rest.first(height * width));
      rest = rest.subspan(height * width);
    }
  }
  return {std::span<const std::uint8_t>(*bytes), to.channels * height * width, bytes, rows.name(), to};
}

}  // namespace

Dataset shrunk(const Dataset& images, const Protocol& protocol) {
  if (!images.rows.image() || !images.rows.holds_bytes() || !images.labels) {
    throw InputError(
        fmt::format("the experiments need images of bytes with labels, which {} does not hold. Give "
                    "pictures, or an array "
                    "of uint8 that is rows × height × width.",
                    images.rows.name()));
  }
  require_aligned(images);
  const Dataset data = some_of(images, protocol.most_rows);
  if (protocol.shrinking == 1) return data;
  const auto side = [&](std::size_t full) {
    return std::max(full / protocol.shrinking, std::min(full, least_side));
  };
  const ImageShape shape = *images.rows.image();
  return {.rows = resized(data.rows, side(shape.height), side(shape.width)),
          .labels = data.labels,
          .groups = data.groups};
}

}  // namespace cda
