#pragma once

// What the inpainter learns from: pixels that are known, but hidden on purpose.

#include "core/random.h"
#include "modality/patches/planes.h"

namespace cda {

/// 1 where any channel is NaN, and else 0.
Matrix lost_pixels(const Planes& planes);

/// `lost` with more damage over three tenths of the pixels, in the shapes that it has already. Where it has
/// next to none, in specks, scratches and blots.
Matrix with_more_damage(const Matrix& lost, Key key);

}  // namespace cda
