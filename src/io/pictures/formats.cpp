#include "io/pictures/formats.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "io/source.h"

namespace cda {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view format;
  std::string_view bytes;  ///< A question mark stands for any.
};

constexpr std::array signatures{
    Signature{"PNG", "\x89PNG"},       Signature{"JPEG", "\xFF\xD8\xFF"},
    Signature{"TIFF", "II*\0"sv},      Signature{"TIFF", "MM\0*"sv},
    Signature{"TIFF", "II+\0"sv},      Signature{"TIFF", "MM\0+"sv},
    Signature{"GIF", "GIF87a"},        Signature{"GIF", "GIF89a"},
    Signature{"WebP", "RIFF????WEBP"}, Signature{"BMP", "BM????\0\0\0\0"sv},
    Signature{"HEIC", "????ftyphei"},  Signature{"HEIC", "????ftypmif1"},
    Signature{"AVIF", "????ftypavif"}, Signature{"JPEG 2000", "\0\0\0\fjP  "sv},
};

struct Extensions {
  std::string_view format;
  std::string_view list;  ///< Each is followed by a space.
};

constexpr std::array extensions{
    Extensions{"PNG", ".png "},
    Extensions{"JPEG", ".jpg .jpeg .jpe .jfif "},
    Extensions{"TIFF", ".tif .tiff .btf .svs .lsm "},
    Extensions{"GIF", ".gif "},
    Extensions{"WebP", ".webp "},
    Extensions{"BMP", ".bmp .dib "},
    Extensions{"HEIC", ".heic .heif .hif "},
    Extensions{"AVIF", ".avif "},
    Extensions{"JPEG 2000", ".jp2 .j2k .jpx "},
    Extensions{"JPEG XL", ".jxl "},
    Extensions{"Netpbm", ".pbm .pgm .ppm .pnm .pam .pfm "},
    Extensions{"DICOM", ".dcm .dicom "},
    Extensions{"OpenEXR", ".exr "},
    Extensions{"Photoshop", ".psd "},
    Extensions{"SVG", ".svg "},
    Extensions{"TGA", ".tga "},
    Extensions{"PCX", ".pcx "},
    Extensions{"camera raw", ".dng .cr2 .cr3 .nef .arw .orf .raf .rw2 "},
};

}  // namespace

std::string_view picture_format(const std::filesystem::path& path) {
  std::array<char, 12> start{};
  // Reading would use up a pipe.
  if (std::error_code missing; std::filesystem::is_regular_file(path, missing)) {
    const auto size = std::ifstream(path, std::ios::binary).read(start.data(), start.size()).gcount();
    for (const auto& [format, bytes] : signatures) {
      const auto agrees = [](char wanted, char found) { return wanted == '?' || wanted == found; };
      if (std::ssize(bytes) <= size && std::equal(bytes.begin(), bytes.end(), start.begin(), agrees))
        return format;
    }
  }
  return picture_format_by_name(path);
}

std::string_view picture_format_by_name(const std::filesystem::path& path) {
  const std::string extension = std::filesystem::path(plain_name(path)).extension().string();
  const auto found = std::ranges::find_if(extensions, [&](const Extensions& known) {
    return !extension.empty() && known.list.find(extension + ' ') != std::string_view::npos;
  });
  return found == extensions.end() ? "" : found->format;
}

}  // namespace cda
