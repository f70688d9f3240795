#include "io/pictures/decode.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <memory>
#include <string>

#include "io/pictures/libraries.h"
#include "io/pictures/orientation.h"
#include "io/pictures/samples.h"

namespace cda {
namespace {

constexpr unsigned max_exif_bytes = 0xFFFF;  // What a JPEG marker holds, and libexif reads.

/// The eXIf chunk may follow the pixels, and libpng gets there only by decoding them.
std::string exif_of_png(std::FILE* file) {
  constexpr long signature_size = 8;
  constexpr long checksum_size = 4;
  std::string exif;
  std::array<png_byte, 8> head{};  // A chunk's length and type.
  std::fseek(file, signature_size, SEEK_SET);
  while (exif.empty() && std::fread(head.data(), head.size(), 1, file) == 1) {
    const png_uint_32 length = png_get_uint_32(head.data());
    const std::string type(head.begin() + 4, head.end());
    if (type == "IEND") break;
    if (type == "eXIf") {
      exif.resize(std::min(length, max_exif_bytes));
      exif.resize(std::fread(exif.data(), 1, exif.size(), file));
    }
    std::fseek(file, length + checksum_size, SEEK_CUR);
  }
  std::rewind(file);
  return exif;
}

struct PngReader {
  png_structp png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { refuse_damaged_picture(reason); },
      [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

template <class T>
void read_png_samples(png_structp png, png_infop info, Raster& raster) {
  png_set_expand(png);  // Palettes, fewer bits and a transparent colour.
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  make_room(raster, png_get_channels(png, info) > raster.channels);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < raster.height; ++y) {
      std::vector<T> line = line_of<T>(raster, y, 0, samples_in_a_pixel(raster));  // A pass adds to it.
      png_read_row(png, reinterpret_cast<png_bytep>(line.data()), nullptr);
      set_line(raster, y, line.data());
    }
  }
}

PictureTags tags_of_png(png_structp png, png_infop info) {
  PictureTags tags;
  png_uint_32 x = 0;
  png_uint_32 y = 0;
  if (int unit = 0; png_get_pHYs(png, info, &x, &y, &unit) != 0) {
    const double scale = unit == PNG_RESOLUTION_METER ? 100 : 1;
    tags = {x / scale, y / scale, scale == 1 ? PictureTags::Unit::none : PictureTags::Unit::centimetre};
  }
  png_charp name = nullptr;
  png_bytep profile = nullptr;
  if (int compression = 0; png_get_iCCP(png, info, &name, &compression, &profile, &x) != 0)
    tags.colour_profile.assign(profile, profile + x);
  return tags;
}

[[noreturn]] void on_jpeg_error(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> reason{};
  decoder->err->format_message(decoder, reason.data());
  refuse_damaged_picture(reason.data());
}

/// libjpeg only warns where it makes up the pixels that are missing.
void on_jpeg_message(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC)
    on_jpeg_error(decoder);
}

std::string exif_of_jpeg(const jpeg_decompress_struct& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (data.starts_with(exif_header)) return std::string(data);
  }
  return {};
}

void read_jpeg_samples(jpeg_decompress_struct& decoder, Raster& raster) {
  const bool is_for_print = decoder.out_color_space == JCS_CMYK;
  if (!is_for_print && raster.channels == 3) decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  make_room(raster, false);
  std::vector<JSAMPLE> line(raster.width * decoder.output_components);
  for (std::size_t y = 0; y < raster.height; ++y) {
    JSAMPROW start = line.data();
    jpeg_read_scanlines(&decoder, &start, 1);
    for (std::size_t x = 0; is_for_print && x < raster.width; ++x) {
      const int black = line[4 * x + 3];  // Inks are stored inverted.
      for (std::size_t c = 0; c < 3; ++c) line[3 * x + c] = (line[4 * x + c] * black + 127) / 255;
    }
    set_line(raster, y, line.data());
  }
}

PictureTags tags_of_jpeg(jpeg_decompress_struct& decoder) {
  PictureTags tags;
  if (decoder.density_unit == 1 || decoder.density_unit == 2)
    tags = {1.0 * decoder.X_density, 1.0 * decoder.Y_density, PictureTags::Unit{decoder.density_unit + 1}};
  JOCTET* profile = nullptr;
  if (unsigned size = 0; decoder.num_components < 4 && jpeg_read_icc_profile(&decoder, &profile, &size) != 0)
    tags.colour_profile.assign(profile, profile + size);
  std::free(profile);
  return tags;
}

}  // namespace

// libpng's simplified reader would apply gamma, and garbles interlaced files of 16 bits.
Raster decode_png(std::FILE* file, Decode extent) {
  const std::string exif = exif_of_png(file);
  const PngReader reader;
  const auto& [png, info] = reader;
  if (info == nullptr) throw std::bad_alloc();
  png_init_io(png, file);
  png_read_info(png, info);
  const bool is_deep = png_get_bit_depth(png, info) == 16;
  Raster raster = header_of(png_get_image_height(png, info), png_get_image_width(png, info),
                            (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1,
                            is_deep ? Depth::uint16 : Depth::uint8);
  raster.tags = tags_of_png(png, info);
  if (extent == Decode::all)
    (is_deep ? read_png_samples<std::uint16_t> : read_png_samples<std::uint8_t>)(png, info, raster);
  return upright(std::move(raster), orientation_in(exif));
}

Raster decode_jpeg(std::FILE* file, Decode extent) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = on_jpeg_error;
  errors.emit_message = on_jpeg_message;
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> guard(&decoder,
                                                                                  jpeg_destroy_decompress);
  jpeg_create_decompress(&decoder);
  jpeg_stdio_src(&decoder, file);
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, max_exif_bytes);
  jpeg_save_markers(&decoder, JPEG_APP0 + 2, max_exif_bytes);  // The colour profile.
  jpeg_read_header(&decoder, TRUE);
  Raster raster =
      header_of(decoder.image_height, decoder.image_width, decoder.num_components > 1 ? 3 : 1, Depth::uint8);
  raster.tags = tags_of_jpeg(decoder);
  if (extent == Decode::all) read_jpeg_samples(decoder, raster);
  return upright(std::move(raster), orientation_in(exif_of_jpeg(decoder)));
}

}  // namespace cda
