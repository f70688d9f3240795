#pragma once

#include <optional>
#include <span>

#include "core/random.h"
#include "model/transforms/column_coding.h"

namespace cda {

/// Throws InputError if the codings pass the limit on inputs.
ColumnCoding fit_codings(const Rows& rows, std::size_t bins);

/// A cell's best estimate, or with a key a draw, from the means of its column's outputs.
float cell_from(const Coding& coding, std::span<const float> means, std::optional<Key> key);

}  // namespace cda
