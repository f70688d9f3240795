#pragma once

#include <span>

#include "engine/fields.h"

namespace cda::cpu {

/// Replaces each field's classes by their softmax, and leaves its value. `scratch` has room for a row.
void field_outputs(std::span<const Field> fields, float* a, float* scratch);

/// Returns the loss of the reference's `field_loss_and_error`, and replaces a by scale · dL/da.
float field_loss_and_error(std::span<const Field> fields, const float* x, float scale, float* a,
                           float* scratch);

}  // namespace cda::cpu
