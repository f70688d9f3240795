#pragma once

// The transforms of dense rows, in the order in which they apply.

#include <optional>
#include <string_view>

#include "model/transform.h"

namespace cda {

/// (x − mean) / spread. Both are 1 × width; without a spread, it only centres.
struct Standardize final : Transform {
  Standardize(Matrix means, Matrix spreads) : mean(std::move(means)), spread(std::move(spreads)) {}
  Standardize(const TransformStore& store, std::size_t width);

  std::size_t output_width() const override { return mean.cols(); }
  Matrix spreads() const override { return spread; }
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  std::optional<Rows> view(const Rows& rows) const override;
  void pull_back(Matrix& weights) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const override;
  std::string_view save(const TransformStore& store) const override;

  Matrix mean;
  Matrix spread;
};

/// gain ⊙ (basis x). The basis has orthonormal rows; without one, the columns stay.
struct Whiten final : Transform {
  Whiten(Matrix components, Matrix gains) : basis(std::move(components)), gain(std::move(gains)) {}
  Whiten(const TransformStore& store, std::size_t width);

  std::size_t output_width() const override { return gain.cols(); }
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  void pull_back(Matrix& weights) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const override;
  std::string_view save(const TransformStore& store) const override;

  Matrix basis;
  Matrix gain;
};

/// x · gain / contrast, where contrast = √(mean(x²) + 0.1) unless the batch brings its own.
struct EvenContrast final : Transform {
  EvenContrast(std::size_t columns, float factor, float mean_contrast)
      : width(columns), gain(factor), typical(mean_contrast) {}
  EvenContrast(const TransformStore& store, std::size_t columns);

  std::size_t output_width() const override { return width; }
  void forward(Batch& batch) const override;
  void inverse(Batch& batch) const override;
  onnx::Value to_onnx(onnx::Graph& graph, const onnx::Value& x) const override;
  std::string_view save(const TransformStore& store) const override;

  std::size_t width;
  float gain;
  float typical;  ///< The training rows' mean contrast, for a way back from features alone.
};

}  // namespace cda
