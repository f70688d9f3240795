#include "base/product.h"

#include <oneapi/dnnl/dnnl.h>

#include <utility>

#include "base/signals.h"
#include "cda/error.h"

namespace cda {

Factor transposed(Factor factor) {
  std::swap(factor.rows, factor.cols);
  factor.is_transposed = !factor.is_transposed;
  return factor;
}

Matrix transposed_copy(const Matrix& matrix) {
  Matrix result(matrix.cols(), matrix.rows());
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) result(j, i) = matrix(i, j);
  }
  return result;
}

Factor columns(const Matrix& matrix, std::size_t first, std::size_t count) {
  Factor factor(matrix.data() + first, matrix.rows(), count);
  factor.stride = matrix.cols();
  return factor;
}

void multiply(Factor a, Factor b, float* out, float keep) {
  const SignalsDeferred deferred;
  const auto dim = [](std::size_t size) { return static_cast<dnnl_dim_t>(size); };
  if (a.cols != b.rows || dnnl_sgemm(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', dim(a.rows),
                                     dim(b.cols), dim(a.cols), 1, a.data, dim(a.stride), b.data,
                                     dim(b.stride), keep, out, dim(b.cols)) != dnnl_success) {
    throw Error("a matrix product failed: its shapes disagree or memory ran out");
  }
}

Matrix multiply(Factor a, Factor b) {
  Matrix product(a.rows, b.cols);
  multiply(a, b, product.data());
  return product;
}

}  // namespace cda
