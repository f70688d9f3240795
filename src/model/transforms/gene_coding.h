#pragma once

#include "model/transform.h"

namespace cda {

/// ln(1 + x / s) for some genes, and then ln s, where s is the cell's total over the typical one.
struct GeneCoding final : Transform {
  GeneCoding(std::vector<std::size_t> chosen, Matrix mean_shares, float median_total)
      : genes(std::move(chosen)), shares(std::move(mean_shares)), typical_total(median_total) {}
  GeneCoding(const TransformStore& store, std::size_t width);

  std::size_t output_width() const override { return genes.size() + 1; }
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  std::optional<Rows> view(const Rows& rows) const override;
  void pull_back(Matrix& weights) const override;
  void describe(const Config& config, Network& network) const override;
  void set_initial_outputs(std::span<float> biases) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const override;
  std::string_view save(const TransformStore& store) const override;

  /// The counts of those genes, whenever a row is read.
  Rows counts_of(const Rows& rows) const;
  /// Returns the cell's total.
  float code(std::span<const float> counts, std::span<float> inputs) const;

  std::vector<std::size_t> genes;
  Matrix shares;  ///< 1 × all genes: of the training cells' molecules.
  float typical_total;
};

}  // namespace cda
