#include "data/pictures/decode.h"

#include <fmt/core.h>
#include <png.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

// These need <cstdio> first, and the second needs the first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "cda/error.h"

namespace cda {
namespace {

constexpr std::size_t max_pixels = 120'000'000;
constexpr int png_first_byte = 0x89;

/// What is wrong with a file, as the rest of a sentence that names it.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

[[noreturn]] void refuse_damage(const char* reason) {
  throw Fault(fmt::format("is damaged, or no PNG or JPEG picture ({}). Replace or remove it", reason));
}

Pixels sized(std::size_t height, std::size_t width, bool is_colour) {
  if (height * width <= max_pixels) return {height, width, is_colour ? 3U : 1U};
  throw Fault(fmt::format("has {}x{} pixels, past the limit of {} in all. Make it smaller first", height,
                          width, max_pixels));
}

/// Replaces each pixel's colours and one further channel by blend(colour, that channel).
template <class Blend>
void fold_last_channel(Pixels& pixels, Blend blend) {
  std::vector<std::uint8_t>& bytes = pixels.bytes;
  std::size_t size = 0;
  for (std::size_t at = 0; at < bytes.size(); at += pixels.channels + 1) {
    const int last = bytes[at + pixels.channels];
    for (std::size_t c = 0; c < pixels.channels; ++c) bytes[size++] = blend(bytes[at + c], last);
  }
  bytes.resize(size);
}

int product_of(int a, int b) {
  return (a * b + 127) / 255;
}

Pixels decode_png(std::FILE* file, Decode extent) {
  png_image image{.version = PNG_IMAGE_VERSION};
  const std::unique_ptr<png_image, void (*)(png_image*)> guard(&image, png_image_free);
  if (png_image_begin_read_from_stdio(&image, file) == 0) refuse_damage(image.message);
  const bool is_colour = (image.format & PNG_FORMAT_FLAG_COLOR) != 0;
  Pixels pixels = sized(image.height, image.width, is_colour);
  if (extent == Decode::size_only) return pixels;
  image.format = is_colour ? PNG_FORMAT_RGBA : PNG_FORMAT_GA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // Or else 16 bits count as linear light, and come out brighter.
  pixels.bytes.resize(pixels.height * pixels.width * (pixels.channels + 1));
  if (png_image_finish_read(&image, nullptr, pixels.bytes.data(), 0, nullptr) == 0)
    refuse_damage(image.message);
  fold_last_channel(pixels, [](int colour, int alpha) { return 255 - product_of(255 - colour, alpha); });
  return pixels;
}

[[noreturn]] void on_jpeg_error(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> reason{};
  decoder->err->format_message(decoder, reason.data());
  refuse_damage(reason.data());
}

/// libjpeg only warns where it makes up the pixels that are missing.
void on_jpeg_message(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE) on_jpeg_error(decoder);
}

Pixels decode_jpeg(std::FILE* file, Decode extent) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = on_jpeg_error;
  errors.emit_message = on_jpeg_message;
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> guard(&decoder,
                                                                                  jpeg_destroy_decompress);
  jpeg_create_decompress(&decoder);
  jpeg_stdio_src(&decoder, file);
  jpeg_read_header(&decoder, TRUE);
  Pixels pixels = sized(decoder.image_height, decoder.image_width, decoder.num_components > 1);
  if (extent == Decode::size_only) return pixels;
  const bool is_for_print = decoder.out_color_space == JCS_CMYK;
  if (!is_for_print && pixels.channels == 3) decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  const std::size_t line_size = pixels.width * decoder.output_components;
  pixels.bytes.resize(pixels.height * line_size);
  while (decoder.output_scanline < decoder.output_height) {
    JSAMPROW line = &pixels.bytes[decoder.output_scanline * line_size];
    jpeg_read_scanlines(&decoder, &line, 1);
  }
  if (is_for_print) fold_last_channel(pixels, product_of);  // Inks are stored inverted.
  return pixels;
}

}  // namespace

Pixels decode_picture(const std::filesystem::path& path, Decode extent) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot read '{}': {}. Replace or remove it.", path.string(), reason));
  }
  try {
    const bool is_png = std::ungetc(std::fgetc(file.get()), file.get()) == png_first_byte;
    return is_png ? decode_png(file.get(), extent) : decode_jpeg(file.get(), extent);
  } catch (const Fault& fault) {
    throw InputError(fmt::format("'{}' {}.", path.string(), fault.what()));
  }
}

}  // namespace cda
