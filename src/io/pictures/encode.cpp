#include "io/pictures/encode.h"

#include <array>
#include <bit>
#include <cstdlib>
#include <memory>

#include "cda/error.h"
#include "core/message.h"
#include "io/pictures/libraries.h"
#include "io/pictures/samples.h"

namespace cda {
namespace {

[[noreturn]] void fail_to_encode(const char* reason) {
  throw Error(message("cannot encode the picture: ", reason, ". Write a .tif file."));
}

struct PngWriter {
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { fail_to_encode(reason); },
      [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

  ~PngWriter() { png_destroy_write_struct(&png, &info); }
};

void set_png_tags(png_structp png, png_infop info, const PictureTags& tags) {
  using enum PictureTags::Unit;
  const double scale = tags.unit == inch ? 100 / 2.54 : tags.unit == centimetre ? 100 : 1;
  if (tags.x_resolution > 0 && scale * std::max(tags.x_resolution, tags.y_resolution) < PNG_UINT_31_MAX) {
    png_set_pHYs(png, info, std::lround(scale * tags.x_resolution), std::lround(scale * tags.y_resolution),
                 tags.unit == none ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
  }
  if (tags.colour_profile.empty()) return;
  png_set_benign_errors(png, 1);  // A profile that libpng faults is left out.
  png_set_iCCP(png, info, "ICC", 0, reinterpret_cast<png_const_bytep>(tags.colour_profile.data()),
               tags.colour_profile.size());
}

}  // namespace

void encode_png(const Raster& raster, AtomicFile& file) {
  const PngWriter writer;
  const auto& [png, info] = writer;
  if (info == nullptr) throw std::bad_alloc();
  png_set_write_fn(
      png, &file,
      [](png_structp from, png_bytep bytes, std::size_t size) {
        static_cast<AtomicFile*>(png_get_io_ptr(from))->write({reinterpret_cast<char*>(bytes), size});
      },
      [](png_structp /*flushed*/) {});
  const bool is_deep = raster.depth == Depth::uint16;
  png_set_IHDR(
      png, info, raster.width, raster.height, is_deep ? 16 : 8,
      (raster.channels == 3 ? PNG_COLOR_MASK_COLOR : 0) | (raster.alpha.empty() ? 0 : PNG_COLOR_MASK_ALPHA),
      PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  set_png_tags(png, info, raster.tags);
  png_write_info(png, info);
  if (std::endian::native == std::endian::little) png_set_swap(png);
  if (raster.tags.is_inverted) png_set_invert_mono(png);
  for (std::size_t y = 0; y < raster.height; ++y) {
    const auto write = [&](const auto& line) {
      png_write_row(writer.png, reinterpret_cast<png_const_bytep>(line.data()));
    };
    is_deep ? write(line_of<std::uint16_t>(raster, y, 0, samples_in_a_pixel(raster)))
            : write(line_of<std::uint8_t>(raster, y, 0, samples_in_a_pixel(raster)));
  }
  png_write_end(png, nullptr);
}

void encode_jpeg(const Raster& raster, AtomicFile& file) {
  if (!raster.alpha.empty() || raster.tags.is_inverted)
    throw InputError("JPEG holds neither transparency nor inverted grey. Write a .png or .tif file.");
  jpeg_error_mgr errors{};
  jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = [](j_common_ptr failed) {
    std::array<char, JMSG_LENGTH_MAX> reason{};
    failed->err->format_message(failed, reason.data());
    fail_to_encode(reason.data());
  };
  const std::unique_ptr<jpeg_compress_struct, void (*)(j_compress_ptr)> guard(&encoder,
                                                                              jpeg_destroy_compress);
  jpeg_create_compress(&encoder);
  jpeg_stdio_dest(&encoder, file.stream());
  encoder.image_height = raster.height;
  encoder.image_width = raster.width;
  encoder.input_components = static_cast<int>(raster.channels);
  encoder.in_color_space = raster.channels == 3 ? JCS_RGB : JCS_GRAYSCALE;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, 97, TRUE);
  encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;  // Colour at full size.
  const PictureTags& tags = raster.tags;
  if (tags.unit != PictureTags::Unit::none && tags.x_resolution > 0 &&
      std::max(tags.x_resolution, tags.y_resolution) < UINT16_MAX) {
    encoder.density_unit = static_cast<int>(tags.unit) - 1;
    encoder.X_density = std::lround(tags.x_resolution);
    encoder.Y_density = std::lround(tags.y_resolution);
  }
  jpeg_start_compress(&encoder, TRUE);
  if (const std::string& profile = tags.colour_profile; !profile.empty())
    jpeg_write_icc_profile(&encoder, reinterpret_cast<const JOCTET*>(profile.data()), profile.size());
  for (std::size_t y = 0; y < raster.height; ++y) {
    std::vector<JSAMPLE> line = line_of<JSAMPLE>(raster, y, 0, raster.channels);
    JSAMPROW start = line.data();
    jpeg_write_scanlines(&encoder, &start, 1);
  }
  jpeg_finish_compress(&encoder);
}

}  // namespace cda
