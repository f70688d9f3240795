#pragma once

#include <optional>

#include "cda/tasks.h"
#include "tasks/block_network.h"

namespace cda {

/// Fills gaps with a network that has no way to be told of one, as those of images and counts are.
class ValueImputer {
 public:
  ValueImputer(const Layer& layer, const ImputeOptions& options, const Context& context);

  /// Replaces each NaN in `rows`, which start at row `first` of all.
  void fill(Matrix& rows, std::size_t first) const;

 private:
  Matrix first_guess(const Matrix& known, std::size_t first) const;
  /// Clips `guess` to the training range, and puts back the cells that are known.
  void hold(const Matrix& known, Matrix& guess) const;

  const Layer& layer_;
  BlockNetwork network_;
  Matrix axes_;   // The outline's leading axes.
  Matrix duals_;  // A centred row's coordinates along them are its products with these.
  std::optional<Key> key_;
};

}  // namespace cda
