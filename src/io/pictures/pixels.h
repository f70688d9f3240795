#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace cda {

constexpr std::uint32_t white_of_8_bits = 255;
constexpr std::uint32_t white_of_16_bits = 65535;

/// A picture from left to right and top to bottom, with a pixel's channels together.
struct Pixels {
  std::size_t height = 0;
  std::size_t width = 0;
  std::size_t channels = 1;  ///< Grey, or red, green and blue.
  std::vector<std::uint16_t> samples;
  std::uint32_t white = white_of_8_bits;
};

}  // namespace cda
