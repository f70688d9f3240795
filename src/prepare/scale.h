#pragma once

#include "cda/model.h"

namespace cda {

Scale scale_of(const Rows& rows, const Config& config);

/// What `rows` are divided by to reach the scale that the model works on: 255 for pixels as bytes, else 1.
float divisor_for(Scale scale, const Rows& rows);

/// `rows` on that scale. Throws InputError if they have the wrong width.
Rows scaled(const Preparation& preparation, const Rows& rows);

/// Throws InputError, naming the first such cell, if a value lies outside [0, 1].
void require_unit_range(const Rows& rows);

}  // namespace cda
