#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cda/tasks.h"
#include "engine/engine.h"

namespace cda {

/// Fills gaps with a network that gives each column a value and class probabilities. See `Coding`.
class ColumnImputer {
 public:
  ColumnImputer(const Model& model, const ImputeOptions& options, const Context& context);

  /// Replaces each NaN in `rows`, which start at row `first` of all.
  void fill(Matrix& rows, std::size_t first) const;

 private:
  /// The network's outputs for the `chosen` rows.
  Matrix predict(const Matrix& rows, const std::vector<std::size_t>& chosen) const;
  /// The estimate for a column, or with a key a draw, from a row of outputs.
  float cell(std::size_t column, std::span<const float> outputs, std::optional<Key> key) const;

  const Layer& layer_;
  const std::vector<Column>& columns_;
  std::unique_ptr<Engine> engine_;
  std::vector<std::size_t> starts_;  // Of each column among the outputs.
  std::optional<Key> key_;
};

}  // namespace cda
