#pragma once

#include <cstddef>
#include <span>

#include "cda/rows.h"
#include "maths/field.h"
#include "maths/noise.h"

namespace cda {

/// Mask or swap noise on whole fields, or on single cells where there are no fields. Field j is hit where
/// u_j < level. It then becomes a gap, or takes the value of one of four random rows of `donors`, unless that
/// is a gap. It only copies values, so the engines on the CPU share it. `scratch` has room for a row.
void corrupt_fields(Corruption kind, float level, Key key, std::span<const Field> fields, const Rows& donors,
                    std::span<float> row, float* scratch);

}  // namespace cda
