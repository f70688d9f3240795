#pragma once

#include "cda/tasks.h"

namespace cda {

/// Decides which gaps an imputation fills, and counts them. The model and the options must outlive it.
class GapChoice {
 public:
  /// Throws InputError if the options name a column that the model lacks.
  GapChoice(const Model& model, const ImputeOptions& options);

  /// Sets to NaN each cell of `filled`, which has no gaps, that is to stay as it is in `gappy`.
  void keep_wanted(std::span<const float> gappy, std::span<float> filled);

  /// Tells the options' callback of the counts, and warns of structural gaps.
  void report(const Context& context) const;

 private:
  const Model& model_;
  const ImputeOptions& options_;
  std::vector<bool> is_chosen_;
  std::vector<std::size_t> filled_;
  std::vector<std::size_t> structural_;
};

/// Whether a row's other cells say that it has no value in `column`.
bool is_structural_gap(const Model& model, std::span<const float> row, std::size_t column);

}  // namespace cda
