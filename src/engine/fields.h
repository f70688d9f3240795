#pragma once

#include <cstddef>
#include <span>

#include "cda/rows.h"
#include "engine/noise.h"

namespace cda {

/// The inputs and outputs that make up one column of a table: perhaps a value, then some classes. All classes
/// of a gap are 0. A row of counts is one field, with a class for each column.
struct Field {
  std::size_t first = 0;
  bool has_value = false;
  std::size_t classes = 1;

  std::size_t first_class() const { return first + (has_value ? 1 : 0); }
  std::size_t end() const { return first_class() + classes; }
};

/// The weight of a value's squared error beside its classes' log-loss, which is several times larger.
constexpr float value_weight = 4;

/// Mask or swap noise on whole fields, or on single cells where there are no fields. Field j is hit where
/// u_j < level. It then becomes a gap, or takes the value of one of four random rows of `donors`, unless that
/// is a gap. It only copies values, so every engine shares it. `scratch` has room for a row.
void corrupt_fields(Corruption kind, float level, Key key, std::span<const Field> fields, const Rows& donors,
                    std::span<float> row, float* scratch);

}  // namespace cda
