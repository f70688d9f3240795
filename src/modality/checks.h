#pragma once

// Values that a model cannot take. Each refusal is an InputError that names the first such cell.

#include "cda/model.h"

namespace cda {

/// `rows` conformed to the model's schema, and suitable for its loss.
Conformed input_of(const Model& model, const Rows& rows, const Context& context);

/// Refuses a gap or a negative count that `loss` cannot take.
void require_suitable(const Rows& rows, Loss loss);

void require_whole_counts(const Rows& rows);

/// Refuses a value outside [0, 1].
void require_unit_range(const Rows& rows);

}  // namespace cda
