#pragma once

// Anscombe's transform, generalised, after which noise has a variance of 1 at any brightness.

#include "cda/patches.h"
#include "modality/patches/planes.h"

namespace cda {

/// Colours become opponent ones too.
void stabilise(Planes& planes, const PictureNoise& noise);

/// The way back for denoised planes. Their mean falls short of the mean's transform, which this makes up.
void destabilise(Planes& planes, const PictureNoise& noise);

}  // namespace cda
