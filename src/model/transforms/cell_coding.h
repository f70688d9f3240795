#pragma once

#include "model/marginal.h"
#include "model/transform.h"

namespace cda {

/// A table's cells as a network sees them under the conditional loss. A gap is all zeros. Any other cell has
/// a 1 for "known", and then
///   a category:  one-hot
///   a number:    its warped and its standardised value, then a tent over each knot, all clipped to the
///                training range so that a wild value cannot explain itself.
struct CellCoding final : Transform {
  explicit CellCoding(std::vector<Marginal> of_columns);
  CellCoding(const TransformStore& store, std::size_t width);

  std::size_t output_width() const override { return fields.back().first + fields.back().size; }
  std::optional<Rows> view(const Rows& rows) const override;
  Matrix spreads() const override;
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  void pull_back(Matrix& weights) const override;
  void describe(const Config& config, Network& network) const override;
  void set_initial_outputs(std::span<float> biases) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& cells) const override;
  std::string_view save(const TransformStore& store) const override;

  std::vector<Marginal> marginals;
  std::vector<Field> fields;
};

/// Each cell's class as a one-hot target in its column's run of outputs. A gap has none.
Rows class_targets(std::vector<Marginal> marginals, const Rows& rows);

}  // namespace cda
