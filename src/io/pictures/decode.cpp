#include "io/pictures/decode.h"

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <system_error>

// These need <cstdio> first, and the second needs the first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "cda/error.h"
#include "io/pictures/formats.h"
#include "io/pictures/orientation.h"

namespace cda {
namespace {

constexpr std::size_t max_pixels = 120'000'000;
constexpr unsigned max_exif_bytes = 0xFFFF;  // What a JPEG marker holds, and libexif reads.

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
  std::vector<std::uint16_t>& samples = pixels.samples;
  std::size_t size = 0;
  for (std::size_t at = 0; at < samples.size(); at += pixels.channels + 1) {
    const std::uint32_t last = samples[at + pixels.channels];
    for (std::size_t c = 0; c < pixels.channels; ++c) samples[size++] = blend(samples[at + c], last);
  }
  samples.resize(size);
}

/// Of two shares of white.
std::uint32_t product_of(std::uint32_t a, std::uint32_t b, std::uint32_t white) {
  return (a * b + white / 2) / white;
}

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
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* reason) { refuse_damage(reason); },
      [](png_structp, const char* /*warning*/) {});
  png_infop info = png_create_info_struct(png);

  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }
};

void read_png_samples(png_structp png, png_infop info, Pixels& pixels) {
  png_set_expand_16(png);  // Palettes, fewer bits and a transparent colour too.
  if (std::endian::native == std::endian::little) png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  const std::size_t channels = png_get_channels(png, info);
  const std::size_t line_size = pixels.width * channels;
  pixels.samples.resize(pixels.height * line_size);
  for (int pass = 0; pass < passes; ++pass) {
    for (std::size_t y = 0; y < pixels.height; ++y)
      png_read_row(png, reinterpret_cast<png_bytep>(&pixels.samples[y * line_size]), nullptr);
  }
  const std::uint32_t white = pixels.white;
  if (white == white_of_8_bits) {
    for (std::uint16_t& sample : pixels.samples) sample /= white_of_16_bits / white_of_8_bits;
  }
  if (channels == pixels.channels) return;
  fold_last_channel(pixels, [=](std::uint32_t colour, std::uint32_t alpha) {
    return white - product_of(white - colour, alpha, white);
  });
}

// libpng's simplified reader would apply gamma, and garbles interlaced files of 16 bits.
Pixels decode_png(std::FILE* file, Decode extent) {
  const std::string exif = exif_of_png(file);
  const PngReader reader;
  const auto& [png, info] = reader;
  if (info == nullptr) throw std::bad_alloc();
  png_init_io(png, file);
  png_read_info(png, info);
  Pixels pixels = sized(png_get_image_height(png, info), png_get_image_width(png, info),
                        (png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR) != 0);
  if (png_get_bit_depth(png, info) == 16) pixels.white = white_of_16_bits;
  if (extent == Decode::all) read_png_samples(png, info, pixels);
  return upright(std::move(pixels), exif);
}

[[noreturn]] void on_jpeg_error(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> reason{};
  decoder->err->format_message(decoder, reason.data());
  refuse_damage(reason.data());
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

void read_jpeg_samples(jpeg_decompress_struct& decoder, Pixels& pixels) {
  const bool is_for_print = decoder.out_color_space == JCS_CMYK;
  if (!is_for_print && pixels.channels == 3) decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  std::vector<JSAMPLE> line(pixels.width * decoder.output_components);
  pixels.samples.reserve(pixels.height * line.size());
  while (decoder.output_scanline < decoder.output_height) {
    JSAMPROW start = line.data();
    jpeg_read_scanlines(&decoder, &start, 1);
    pixels.samples.insert(pixels.samples.end(), line.begin(), line.end());
  }
  if (!is_for_print) return;
  // Inks are stored inverted.
  fold_last_channel(
      pixels, [](std::uint32_t ink, std::uint32_t black) { return product_of(ink, black, white_of_8_bits); });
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
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, max_exif_bytes);
  jpeg_read_header(&decoder, TRUE);
  Pixels pixels = sized(decoder.image_height, decoder.image_width, decoder.num_components > 1);
  if (extent == Decode::all) read_jpeg_samples(decoder, pixels);
  return upright(std::move(pixels), exif_of_jpeg(decoder));
}

}  // namespace

Pixels decode_picture(const std::filesystem::path& path, Decode extent) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError(fmt::format("cannot read '{}': {}. Replace or remove it.", path.string(), reason));
  }
  try {
    const std::string_view format = picture_format(path);
    if (format == "PNG") return decode_png(file.get(), extent);
    if (format == "JPEG") return decode_jpeg(file.get(), extent);
    throw Fault(fmt::format(
        "is a picture in the {} format, and only PNG and JPEG are read. Convert it to PNG, or move it away",
        format));
  } catch (const Fault& fault) {
    throw InputError(fmt::format("'{}' {}.", path.string(), fault.what()));
  }
}

}  // namespace cda
