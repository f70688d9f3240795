#pragma once

#include "modality/patches/planes.h"

namespace cda {

/// A second estimate of planes under noise of variance 1, from a first one, the `pilot`. Similar patches are
/// grouped, and each group gets a Wiener filter of its own: the second step of non-local Bayes (Lebrun,
/// Buades and Morel, 2013). The `margin` serves only as context.
Planes filter_similar_patches(const Planes& noisy, const Planes& pilot, std::size_t margin);

}  // namespace cda
