#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "cda/matrix.h"

namespace cda {

/// Red, green, blue and opacity.
using Pixel = std::array<std::uint8_t, 4>;
using Picture = BasicMatrix<Pixel>;

/// How many of each pixel's values a file keeps.
enum class Channels { grey = 1, colour = 3, all = 4 };

/// The bytes of a PNG file.
std::string encode_png(const Picture& picture, Channels channels = Channels::all);

}  // namespace cda
