#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace cda {

/// Bytes from left to right and top to bottom, with a pixel's channels together.
struct Pixels {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;  ///< Grey, or red, green and blue.
  std::vector<std::uint8_t> bytes;
};

enum class Decode { size_only, all };

/// Reads a PNG or JPEG file, whatever its name says. What is transparent lies on white.
/// Throws InputError for a damaged file, or, before decoding it, for one of too many pixels.
Pixels decode_picture(const std::filesystem::path& path, Decode extent);

}  // namespace cda
