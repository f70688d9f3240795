#pragma once

#include <string_view>

#include "io/pictures/pixels.h"

namespace cda {

/// What EXIF data starts with in a JPEG file.
constexpr std::string_view exif_header{"Exif\0\0", 6};

/// `stored` as a viewer shows it, by the orientation in `exif`, which may be empty or lack its header.
/// Without samples, only the size turns.
Pixels upright(Pixels stored, std::string_view exif);

}  // namespace cda
