#pragma once

#include "cda/files.h"
#include "cda/raster.h"

namespace cda {

/// Of 8 or 16 bits.
void encode_png(const Raster& raster, AtomicFile& file);
/// Of 8 bits, without alpha, and at nearly the best quality.
void encode_jpeg(const Raster& raster, AtomicFile& file);

}  // namespace cda
