#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/transform.h"

namespace cda {

/// log(1 + s x), where s is typical_total / total with size factors, and else 1.
struct LogCounts final : Transform {
  LogCounts(std::size_t columns, float median_total, bool with_size_factors)
      : width(columns), typical_total(median_total), size_factors(with_size_factors) {}
  LogCounts(const TransformStore& store, std::size_t columns);

  std::size_t output_width() const override { return width; }
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  std::optional<Rows> view(const Rows& rows) const override;
  void describe(const Config& config, Network& network) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const override;
  std::string_view save(const TransformStore& store) const override;

  /// Returns the row's total.
  float take_logs(std::span<float> row) const;

  std::size_t width;
  float typical_total;
  bool size_factors;
};

}  // namespace cda
