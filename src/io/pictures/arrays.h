#pragma once

// Pictures in a .npy file.

#include "cda/files.h"
#include "cda/raster.h"

namespace cda {

Pictures open_picture_array(const std::filesystem::path& path);

/// They must have one size and depth.
void encode_picture_array(const Pictures& pictures, AtomicFile& file);

}  // namespace cda
