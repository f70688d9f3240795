#include "core/product.h"

#include <omp.h>
#include <oneapi/dnnl/dnnl.h>

#include <algorithm>
#include <utility>

#include "cda/error.h"
#include "core/chunks.h"
#include "core/product_kernels.h"
#include "core/signals.h"

namespace cda {
namespace {

constexpr std::size_t strip_cols = 48;  // Whole strips of the kernel, on any processor.

Strided strided(const Factor& factor) {
  return factor.is_transposed ? Strided{factor.data, 1, factor.stride}
                              : Strided{factor.data, factor.stride, 1};
}

// Each value is summed whole by one thread, so threads may take the tasks in any order.
void multiply_long(const Factor& a, const Factor& b, float* out, bool adds, std::size_t threads) {
  const std::size_t bands = divide_up(a.rows, LongProduct::most_rows);
  // Wide tasks pack `a` less often, but each thread should get a few.
  const std::size_t cols_in_a_task =
      strip_cols * std::min<std::size_t>(divide_up(bands * b.cols, 3 * threads * strip_cols), 11);
  const std::size_t tasks = bands * divide_up(b.cols, cols_in_a_task);
  Matrix scratch = Matrix::unset(std::min(threads, tasks), LongProduct::scratch_floats);
#pragma omp parallel for schedule(dynamic) num_threads(scratch.rows())
  for (std::size_t task = 0; task < tasks; ++task) {
    const std::size_t band = task % bands;
    const std::size_t row = part_start(a.rows, bands, band);
    const std::size_t col = task / bands * cols_in_a_task;
    compute({strided(a).from(row, 0), strided(b).from(0, col), part_start(a.rows, bands, band + 1) - row,
             a.cols, std::min(cols_in_a_task, b.cols - col), adds, out + row * b.cols + col, b.cols},
            scratch.row(omp_get_thread_num()).data());
  }
}

}  // namespace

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
  if (a.cols == b.rows && (keep == 0 || keep == 1) && LongProduct::pays(a.rows, a.cols, b.cols))
    return multiply_long(a, b, out, keep == 1, omp_get_max_threads());
  const auto dim = [](std::size_t size) { return static_cast<dnnl_dim_t>(size); };
  if (a.cols != b.rows || dnnl_sgemm(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', dim(a.rows),
                                     dim(b.cols), dim(a.cols), 1, a.data, dim(a.stride), b.data,
                                     dim(b.stride), keep, out, dim(b.cols)) != dnnl_success) {
    throw Error("a matrix product failed: its shapes disagree or memory ran out");
  }
}

void multiply_rows(Factor a, Factor b, float* out) {
  const std::size_t work = a.rows * a.cols * b.cols;
  if (a.cols == b.rows && work > 0 && work < 500'000) return multiply_long(a, b, out, false, 1);
  multiply(a, b, out);
}

Matrix multiply(Factor a, Factor b) {
  Matrix product = Matrix::unset(a.rows, b.cols);
  multiply(a, b, product.data());
  return product;
}

}  // namespace cda
