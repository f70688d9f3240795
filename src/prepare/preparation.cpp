#include "prepare/preparation.h"

#include <cmath>
#include <functional>
#include <numeric>

#include "base/chunks.h"
#include "base/product.h"

namespace cda {
namespace {

constexpr float contrast_floor = 0.1F;

/// Each value becomes operation(value, its column's entry of `by`). An empty `by` changes nothing.
template <class Operation>
void by_column(Matrix& matrix, const Matrix& by, Operation operation) {
  if (by.empty()) return;
#pragma omp parallel for schedule(static) if (matrix.values().size() > 100'000)
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    std::transform(matrix.row(i).begin(), matrix.row(i).end(), by.data(), matrix.row(i).begin(), operation);
  }
}

}  // namespace

Prepared prepare(const Preparation& preparation, const Rows& scaled_rows, std::size_t first,
                 std::size_t count) {
  Prepared prepared{Matrix(count, preparation.width)};
  Matrix& z = prepared.inputs;
  scaled_rows.read(first, z.values());
  by_column(z, preparation.mean, std::minus());
  by_column(z, preparation.spread, std::divides());
  if (!preparation.basis.empty()) z = multiply(z, transposed(preparation.basis));
  by_column(z, preparation.gain, std::multiplies());
  for (std::size_t i = 0; preparation.contrast_gain > 0 && i < count; ++i) {
    const auto row = z.row(i);
    const float squares = std::transform_reduce(row.begin(), row.end(), row.begin(), 0.0F);
    const float contrast = std::sqrt(squares / static_cast<float>(row.size()) + contrast_floor);
    const float factor = preparation.contrast_gain / contrast;
    for (float& value : row) value *= factor;
    prepared.contrasts.push_back(contrast);
  }
  return prepared;
}

Rows prepare(const Preparation& preparation, const Rows& scaled_rows, const Context& context) {
  if (preparation.mean.empty()) return scaled_rows;
  Matrix inputs(scaled_rows.count(), preparation.output_width());
  for_each_chunk(inputs.rows(), preparation.width, "preparing", context,
                 [&](std::size_t first, std::size_t count) {
                   std::ranges::copy(prepare(preparation, scaled_rows, first, count).inputs.values(),
                                     inputs.row(first).data());
                 });
  return Rows(std::move(inputs), scaled_rows.name());
}

Matrix restore(const Preparation& preparation, Prepared prepared) {
  Matrix& x = prepared.inputs;
  for (std::size_t i = 0; preparation.contrast_gain > 0 && i < x.rows(); ++i) {
    const float contrast = prepared.contrasts.empty() ? preparation.typical_contrast : prepared.contrasts[i];
    for (float& value : x.row(i)) value *= contrast / preparation.contrast_gain;
  }
  by_column(x, preparation.gain, std::divides());
  if (!preparation.basis.empty()) x = multiply(x, preparation.basis);
  by_column(x, preparation.spread, std::multiplies());
  by_column(x, preparation.mean, std::plus());
  return std::move(x);
}

// w · z = ((w ⊙ gain) basis / spread) · (x − mean), up to the row's contrast.
Matrix in_input_space(const Preparation& preparation, Matrix weights) {
  by_column(weights, preparation.gain, std::multiplies());
  if (!preparation.basis.empty()) weights = multiply(weights, preparation.basis);
  by_column(weights, preparation.spread, std::divides());
  return weights;
}

}  // namespace cda
