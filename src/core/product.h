#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <span>

#include "cda/matrix.h"

namespace cda {

/// A factor of a matrix product: row-major floats that someone else owns, perhaps read transposed.
struct Factor {
  Factor(const float* values, std::size_t row_count, std::size_t col_count)
      : data(values), rows(row_count), cols(col_count), stride(col_count) {}
  Factor(const Matrix& matrix) : Factor(matrix.data(), matrix.rows(), matrix.cols()) {}

  const float* data;
  std::size_t rows;  ///< As read, after any transposing.
  std::size_t cols;
  std::size_t stride;
  bool is_transposed = false;
};

Factor transposed(Factor factor);
Matrix transposed_copy(const Matrix& matrix);
/// `count` columns of `matrix` from `first` on.
Factor columns(const Matrix& matrix, std::size_t first, std::size_t count);

/// out = a b + keep · out, where `out` is row-major without gaps. Runs on the current ThreadLimit.
void multiply(Factor a, Factor b, float* out, float keep = 0);
Matrix multiply(Factor a, Factor b);
/// out = a b. A small product rounds a row alike wherever it stands, which oneDNN doesn't always do.
void multiply_rows(Factor a, Factor b, float* out);

inline double inner_product(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(), std::multiplies<double>());
}

inline double length_of(std::span<const float> a) {
  return std::sqrt(inner_product(a, a));
}

}  // namespace cda
