#pragma once

#include <optional>
#include <span>

#include "cda/raster.h"
#include "cda/rows.h"

namespace cda {

/// The picture as a viewer shows it: upright, with 0 as black, and with what is transparent on white.
Raster as_shown(Raster raster);

/// Stretches `raster` to `shape`, in `out`: each new pixel is the mean of the area that it covers. Grey
/// becomes three equal colours, and colours become their luma. With a `white`, results are whole numbers up
/// to that.
template <class T>
void resize_into(const Raster& raster, const ImageShape& shape, std::optional<float> white, std::span<T> out);

}  // namespace cda
