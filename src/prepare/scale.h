#pragma once

#include "cda/model.h"

namespace cda {

Scale scale_of(const Rows& rows, const Config& config);

/// What `rows` are divided by to reach the scale that the model works on: 255 for pixels as bytes, else 1.
float divisor_for(Scale scale, const Rows& rows);

/// `rows` in the training rows' columns: a table's go by name, and a LIBSVM file's by index.
Rows lined_up(const Preparation& preparation, const Rows& rows);
/// The same, but throws InputError if they have the wrong width.
Rows matched(const Preparation& preparation, const Rows& rows);

/// `rows` lined up and on that scale. Throws InputError on values that the preparation cannot take.
Rows scaled(const Preparation& preparation, const Rows& rows);

/// Throws InputError, naming the first such cell, for a gap or a negative count that `loss` cannot take.
void require_suitable(const Rows& rows, Loss loss);

/// Throws InputError, naming the first such cell, if a value lies outside [0, 1].
void require_unit_range(const Rows& rows);

}  // namespace cda
