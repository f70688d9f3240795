#pragma once

#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "cda/matrix.h"

namespace cda {

/// Values that someone else owns, as a factor of a product. One of the steps is 1.
struct View {
  View(const float* values, std::size_t row_count, std::size_t col_count, std::size_t stride = 0)
      : data(values), rows(row_count), cols(col_count), row_step(stride > 0 ? stride : col_count) {}
  View(const Matrix& matrix) : View(matrix.data(), matrix.rows(), matrix.cols()) {}

  const float* floats() const { return static_cast<const float*>(data); }

  const void* data;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_step;
  std::size_t col_step = 1;
  bool is_bf16 = false;
};

inline View transposed(View view) {
  std::swap(view.rows, view.cols);
  std::swap(view.row_step, view.col_step);
  return view;
}

/// `count` columns of floats from `first` on.
inline View columns(View view, std::size_t first, std::size_t count) {
  view.data = view.floats() + first * view.col_step;
  view.cols = count;
  return view;
}

/// Row-major, without gaps.
void copy_to(const View& view, float* out);
Matrix copy_of(const View& view);

/// Copies `block` into `whole`, with its corner at (row, col).
void place(const Matrix& block, Matrix& whole, std::size_t row, std::size_t col);

Matrix beside(const Matrix& left, const Matrix& right);

/// out = a b + keep · out, where `out` is row-major without gaps. Runs on the current ThreadLimit.
void multiply(const View& a, const View& b, float* out, float keep = 0);
Matrix multiply(const View& a, const View& b);

/// out = a b. A small product rounds a row alike wherever it stands, which oneDNN doesn't always do.
void multiply_rows(const View& a, const View& b, float* out);

inline double inner_product(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(), std::multiplies<double>());
}

inline double length_of(std::span<const float> a) {
  return std::sqrt(inner_product(a, a));
}

}  // namespace cda
