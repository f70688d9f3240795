#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "cda/rows.h"

namespace cda {

/// A matrix in compressed sparse rows (CSR). Row i has the entries from starts[i] up to starts[i + 1], in any
/// order. Entries of the same cell add up.
struct SparseView {
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> columns;
  std::span<const float> values;
  std::size_t width = 0;
};

/// Views `matrix`, which `owner`, or else the caller, keeps alive. Messages call it `name`.
/// Throws InputError if its parts don't fit together, if it is too large, or if a value is infinite.
Rows sparse_rows(const SparseView& matrix, std::shared_ptr<const void> owner = {},
                 const std::string& name = "the data");

}  // namespace cda
