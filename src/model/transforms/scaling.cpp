#include "model/transforms/scaling.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "core/product.h"
#include "data/computed.h"
#include "model/tensor_file.h"

namespace cda {
namespace {

constexpr double contrast_floor = 0.1;  // So that a flat row is not blown up.

double mean_square(std::span<const float> row) {
  const auto square = [](double x) { return x * x; };
  return std::transform_reduce(row.begin(), row.end(), 0.0, std::plus(), square) /
         static_cast<double>(row.size());
}

/// Each value becomes operation(value, its column's entry of `by`). An empty `by` changes nothing.
template <class Operation>
void by_column(Matrix& matrix, const Matrix& by, Operation operation) {
  if (by.empty()) return;
#pragma omp parallel for schedule(static) if (matrix.values().size() > 100'000)
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    std::transform(matrix.row(i).begin(), matrix.row(i).end(), by.data(), matrix.row(i).begin(), operation);
  }
}

/// z_j ← z_j √(λ_j / (λ_j + σ²)). Half-whitening gains give their variances back: λ = gain⁻⁴ / mean(gain⁻²).
void damp(Matrix& z, const Matrix& gain, std::span<const float> noise_variances) {
  Matrix inverse = gain;
  for (float& value : inverse.values()) value = 1 / value;
  const double mean = mean_square(inverse.values());
  std::vector<float> variances;
  for (const double value : inverse.values())
    variances.push_back(static_cast<float>(std::pow(value, 4) / mean));
  for (std::size_t i = 0; i < z.rows(); ++i) {
    for (std::size_t j = 0; j < z.cols(); ++j) z(i, j) /= std::sqrt(1 + noise_variances[i] / variances[j]);
  }
}

}  // namespace

Standardize::Standardize(const TransformStore& store, std::size_t width)
    : Standardize(store.file.take(store.prefix + "mean", 1, width),
                  store.file.take_if_present(store.prefix + "spread", 1, width)) {}

void Standardize::forward(Batch& batch) const {
  by_column(batch.values, mean, std::minus());
  by_column(batch.values, spread, std::divides());
}

void Standardize::inverse(Batch& batch) const {
  by_column(batch.values, spread, std::multiplies());
  by_column(batch.values, mean, std::plus());
}

std::optional<Rows> Standardize::view(const Rows& rows) const {
  const auto read = [rows, step = *this](std::size_t row, std::span<float> out) {
    rows.read(row, out);
    std::ranges::transform(out, step.mean.values(), out.begin(), std::minus());
    std::ranges::transform(out, step.spread.values(), out.begin(), std::divides());
  };
  return Rows(computed_source({.count = rows.count(), .width = rows.width(), .is_streamed = true}, read),
              rows.name());
}

void Standardize::pull_back(Matrix& weights) const {
  by_column(weights, spread, std::divides());
}

onnx::Value Standardize::to_onnx(onnx::Graph& graph, const onnx::Value& x) const {
  const onnx::Value centred = graph.apply("Sub", {x, graph.constant(mean)});
  return spread.empty() ? centred : graph.apply("Div", {centred, graph.constant(spread)});
}

std::string_view Standardize::save(const TransformStore& store) const {
  store.file.put(store.prefix + "mean", mean);
  store.file.put(store.prefix + "spread", spread);
  return "standardize";
}

Whiten::Whiten(const TransformStore& store, std::size_t width)
    : basis(store.file.take(store.prefix + "basis", store.fields.at("components"), width)),
      gain(store.file.take(store.prefix + "gain", 1, basis.empty() ? width : basis.rows())) {}

void Whiten::forward(Batch& batch) const {
  if (!basis.empty()) {
    Matrix projected = Matrix::unset(batch.values.rows(), basis.rows());
    multiply_rows(batch.values, transposed(basis), projected.data());
    batch.values = std::move(projected);
  }
  by_column(batch.values, gain, std::multiplies());
  if (!batch.noise_variances.empty() && !basis.empty()) damp(batch.values, gain, batch.noise_variances);
}

void Whiten::inverse(Batch& batch) const {
  by_column(batch.values, gain, std::divides());
  if (!basis.empty()) batch.values = multiply(batch.values, basis);
}

void Whiten::pull_back(Matrix& weights) const {
  by_column(weights, gain, std::multiplies());
  if (!basis.empty()) weights = multiply(weights, basis);
}

onnx::Value Whiten::to_onnx(onnx::Graph& graph, const onnx::Value& x) const {
  const onnx::Value z = basis.empty() ? x : graph.apply("Gemm", {x, graph.constant(basis)}, {{"transB", 1}});
  return graph.apply("Mul", {z, graph.constant(gain)});
}

std::string_view Whiten::save(const TransformStore& store) const {
  store.file.put(store.prefix + "basis", basis);
  store.file.put(store.prefix + "gain", gain);
  store.fields["components"] = basis.rows();
  return "whiten";
}

EvenContrast::EvenContrast(const TransformStore& store, std::size_t columns)
    : EvenContrast(columns, store.fields.at("contrast_gain"), store.fields.at("typical_contrast")) {}

void EvenContrast::forward(Batch& batch) const {
  for (std::size_t i = 0; i < batch.values.rows(); ++i) {
    const auto row = batch.values.row(i);
    if (i == batch.scales.size())
      batch.scales.push_back(static_cast<float>(std::sqrt(mean_square(row) + contrast_floor)));
    const float factor = gain / batch.scales[i];
    for (float& value : row) value *= factor;
  }
}

void EvenContrast::inverse(Batch& batch) const {
  for (std::size_t i = 0; i < batch.values.rows(); ++i) {
    const float factor = (batch.scales.empty() ? typical : batch.scales[i]) / gain;
    for (float& value : batch.values.row(i)) value *= factor;
  }
}

onnx::Value EvenContrast::to_onnx(onnx::Graph& graph, const onnx::Value& x) const {
  const onnx::Value square =
      graph.apply("ReduceMean", {graph.apply("Mul", {x, x})}, {{"axes", onnx::Integers{1}}});
  const onnx::Value contrast =
      graph.apply("Sqrt", {graph.apply("Add", {square, graph.constant(static_cast<float>(contrast_floor))})});
  return graph.apply("Mul", {x, graph.apply("Div", {graph.constant(gain), contrast})});
}

std::string_view EvenContrast::save(const TransformStore& store) const {
  store.fields.update({{"contrast_gain", gain}, {"typical_contrast", typical}});
  return "contrast";
}

}  // namespace cda
