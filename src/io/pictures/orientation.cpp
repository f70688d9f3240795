#include "io/pictures/orientation.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>
#include <string>

namespace cda {
namespace {

/// EXIF's code for where the stored picture's first row and first column belong.
enum Orientation : std::uint32_t {
  top_left = 1,
  top_right,
  bottom_right,
  bottom_left,
  left_top,
  right_top,
  right_bottom,
  left_bottom
};

}  // namespace

std::uint32_t orientation_in(std::string_view exif) {
  if (exif.empty()) return top_left;
  const std::string block = std::string(exif.starts_with(exif_header) ? "" : exif_header).append(exif);
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(block.data()), block.size()),
      exif_data_unref);
  if (!data) throw std::bad_alloc();
  // The thumbnail has a directory and an orientation of its own.
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->components == 0) return top_left;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  return entry->format == EXIF_FORMAT_LONG ? exif_get_long(entry->data, order) : top_left;
}

Raster upright(Raster stored, std::uint32_t code) {
  if (code <= top_left || code > left_bottom) return stored;
  const bool swaps_axes = code >= left_top;
  const bool reverses_rows =
      code == bottom_right || code == bottom_left || code == right_top || code == right_bottom;
  const bool reverses_columns =
      code == top_right || code == bottom_right || code == right_bottom || code == left_bottom;
  Raster shown = stored;
  shown.exact.clear();
  if (swaps_axes) {
    std::swap(shown.height, shown.width);
    std::swap(shown.tags.x_resolution, shown.tags.y_resolution);
  }
  for (std::size_t pixel = 0; pixel < stored.values.size() / stored.channels; ++pixel) {
    std::size_t y = pixel / stored.width;
    std::size_t x = pixel % stored.width;
    if (reverses_rows) y = stored.height - 1 - y;
    if (reverses_columns) x = stored.width - 1 - x;
    if (swaps_axes) std::swap(y, x);
    std::copy_n(&stored.values[pixel * stored.channels], stored.channels,
                &shown.values[(y * shown.width + x) * stored.channels]);
    if (!stored.alpha.empty()) shown.alpha[y * shown.width + x] = stored.alpha[pixel];
  }
  return shown;
}

}  // namespace cda
