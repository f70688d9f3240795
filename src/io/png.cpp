#include "io/png.h"

#include <fmt/format.h>
#include <png.h>

#include "cda/error.h"

namespace cda {

std::string encode_png(const Picture& picture, Channels channels) {
  std::vector<std::uint8_t> values;
  for (const Pixel& pixel : picture.values())
    values.insert(values.end(), pixel.begin(), pixel.begin() + static_cast<int>(channels));
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.cols()),
                  .height = static_cast<png_uint_32>(picture.rows()),
                  .format = channels == Channels::grey     ? PNG_FORMAT_GRAY
                            : channels == Channels::colour ? PNG_FORMAT_RGB
                                                           : PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, values.data(), 0, nullptr) == 0) {
    throw Error(fmt::format("cannot make a PNG of {} × {} pixels: {}.", picture.cols(), picture.rows(),
                            static_cast<const char*>(image.message)));
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace cda
