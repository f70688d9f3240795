#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "cda/matrix.h"

namespace cda {

/// Red, green, blue and opacity.
using Pixel = std::array<std::uint8_t, 4>;
using Picture = BasicMatrix<Pixel>;

/// The bytes of a PNG file.
std::string encode_png(const Picture& picture);

}  // namespace cda
