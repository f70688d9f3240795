#pragma once

#include <filesystem>

#include "io/pictures/pixels.h"

namespace cda {

enum class Decode { size_only, all };

/// Reads a PNG or JPEG file, whatever its name says, and turns it upright. Samples are as stored, with no
/// gamma, and what is transparent lies on white. Throws InputError for a damaged file or another format, or,
/// before decoding it, for one of too many pixels.
Pixels decode_picture(const std::filesystem::path& path, Decode extent);

}  // namespace cda
