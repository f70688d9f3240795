#pragma once

#include "cda/matrix.h"

namespace cda {

/// Replaces each NaN so that the plane bends least: Σ (Δu)² is minimal. A plane with no value becomes 0.
void fill_smoothly(Matrix& plane);

}  // namespace cda
