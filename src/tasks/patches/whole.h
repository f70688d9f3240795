#pragma once

// What is done to a whole picture, before it is cut into tiles.

#include "cda/patches.h"
#include "modality/patches/planes.h"

namespace cda {

/// Throws InputError for a picture that is too small, that has an infinite value, or that has no value.
void require_usable(const Raster& picture);

bool has_lost_pixels(const Raster& picture);

/// With each lost pixel filled smoothly.
Raster smoothly_filled(Raster picture);

/// The scale on which the inpainter sees a picture: a share of its standard deviation, in place of noise.
PictureNoise inpainting_scale(const Raster& picture);

/// Replaces each tile of `result` by the middle of work(tile), which has a `margin`. Tiles run side by side.
void map_tiles(Raster& result, std::size_t margin, std::string_view task, const Context& context,
               const std::function<Planes(const Window&)>& work);

}  // namespace cda
