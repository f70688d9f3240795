#pragma once

#include <string_view>

#include "cda/raster.h"

namespace cda {

/// What EXIF data starts with in a JPEG file.
constexpr std::string_view exif_header{"Exif\0\0", 6};

/// The code of the orientation in `exif`, which may be empty or lack its header.
std::uint32_t orientation_in(std::string_view exif);

/// `stored` as a viewer shows it. Without values, only the size turns.
Raster upright(Raster stored, std::uint32_t code);

}  // namespace cda
