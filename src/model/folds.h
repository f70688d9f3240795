#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cda/rows.h"
#include "core/random.h"

namespace cda {

/// Member k never learns from fold k. A lone member leaves out a fifth of the rows.
inline std::size_t fold_count(std::size_t members) {
  return members > 1 ? members : 5;
}

/// From the `hash_of` a conformed row's values. So twins share a fold, and a model knows which member never
/// saw a row without keeping any.
inline std::size_t fold_of(std::uint64_t hash, std::size_t folds) {
  return hash % folds;
}

/// Each row's `fold_of`. But the copies of a common row take all folds in turn.
std::vector<std::uint8_t> folds_of(const Rows& rows, std::size_t folds);

/// Leaves out the later copies of each row, which would count its evidence again. But where some row is
/// common, rows are alike by chance, and their numbers are the evidence.
Rows without_twins(const Rows& rows);

/// The rows that are in `fold`, or else those that are not.
inline std::vector<std::size_t> rows_by_fold(std::span<const std::uint8_t> folds, std::size_t fold,
                                             bool are_in_it) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < folds.size(); ++i) {
    if ((folds[i] == fold) == are_in_it) rows.push_back(i);
  }
  return rows;
}

}  // namespace cda
