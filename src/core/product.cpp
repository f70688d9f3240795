#include "core/product.h"

#include <dnnl.h>

#include <algorithm>

#include "cda/error.h"
#include "core/signals.h"

namespace cda {

void copy_to(const View& view, float* out) {
  for (std::size_t i = 0; i < view.rows; ++i) {
    for (std::size_t j = 0; j < view.cols; ++j) *out++ = view.floats()[i * view.row_step + j * view.col_step];
  }
}

Matrix copy_of(const View& view) {
  Matrix copy = Matrix::unset(view.rows, view.cols);
  copy_to(view, copy.data());
  return copy;
}

Matrix beside(const Matrix& left, const Matrix& right) {
  Matrix both = Matrix::unset(left.rows(), left.cols() + right.cols());
  place(left, both, 0, 0);
  place(right, both, 0, left.cols());
  return both;
}

void place(const Matrix& block, Matrix& whole, std::size_t row, std::size_t col) {
  for (std::size_t i = 0; i < block.rows(); ++i) std::ranges::copy(block.row(i), &whole(row + i, col));
}

void multiply(const View& a, const View& b, float* out, float keep) {
  const SignalsDeferred deferred;
  const auto dim = [](std::size_t size) { return static_cast<dnnl_dim_t>(size); };
  const auto order = [](const View& view) {
    return view.col_step == 1 && view.row_step >= view.cols ? 'N' : 'T';
  };
  const auto stride = [&](const View& view) {
    return dim(order(view) == 'N' ? view.row_step : view.col_step);
  };
  if (a.cols != b.rows ||
      dnnl_sgemm(order(a), order(b), dim(a.rows), dim(b.cols), dim(a.cols), 1, a.floats(), stride(a),
                 b.floats(), stride(b), keep, out, dim(b.cols)) != dnnl_success) {
    throw Error("a matrix product failed: its shapes disagree or memory ran out");
  }
}

Matrix multiply(const View& a, const View& b) {
  Matrix product = Matrix::unset(a.rows, b.cols);
  multiply(a, b, product.data());
  return product;
}

void multiply_rows(const View& a, const View& b, float* out) {
  if (a.cols != b.rows || a.col_step != 1 || a.rows * a.cols * b.cols >= 500'000) return multiply(a, b, out);
  for (std::size_t i = 0; i < a.rows; ++i, out += b.cols) {
    const float* x = a.floats() + i * a.row_step;
    for (std::size_t j = 0; j < b.cols; ++j)
      out[j] = b.row_step == 1 ? std::transform_reduce(x, x + a.cols, b.floats() + j * b.col_step, 0.0F) : 0;
    for (std::size_t k = 0; b.row_step != 1 && k < a.cols; ++k) {
      for (std::size_t j = 0; j < b.cols; ++j) out[j] += x[k] * b.floats()[k * b.row_step + j];
    }
  }
}

}  // namespace cda
