#pragma once

#include <cstdio>

#include "cda/raster.h"

namespace cda {

enum class Decode { header, all };

/// Both turn the picture upright. Samples are as stored, with no gamma. They throw PictureFault.
Raster decode_png(std::FILE* file, Decode extent);
Raster decode_jpeg(std::FILE* file, Decode extent);

}  // namespace cda
