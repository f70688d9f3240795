#pragma once

#include <algorithm>
#include <cstddef>

#include "cda/matrix.h"
#include "core/aligned.h"
#include "core/chunks.h"
#include "engine/cpu/kernels.h"

namespace cda::cpu {

/// Some rows of a panel, as a factor of a product.
struct Operand {
  const void* data;
  bool is_bf16;
  std::size_t rows;
  std::size_t cols;
  std::size_t row_step;
  std::size_t col_step;

  Operand transposed() const { return {data, is_bf16, cols, rows, col_step, row_step}; }
};

/// A float32 matrix with aligned rows. For bf16 products it also keeps a rounded copy, which they read.
class Panel {
 public:
  /// A cache line of bf16, and the most that a kernel loads at once.
  static constexpr std::size_t granule = 32;

  Panel() = default;
  Panel(std::size_t rows, std::size_t cols, bool with_bf16 = false)
      : rows_(rows),
        cols_(cols),
        stride_(stride_for(cols)),
        values_(aligned_zeros(rows == 0 ? 0 : rows * stride_ + granule)),
        rounded_(aligned_zeros<Bf16>(with_bf16 ? rows * stride_ : 0)) {}

  explicit Panel(const Matrix& matrix, bool with_bf16 = false)
      : Panel(matrix.rows(), matrix.cols(), with_bf16) {
    for (std::size_t i = 0; i < rows_; ++i) std::ranges::copy(matrix.row(i), row(i));
    publish(0, rows_);
  }

  Matrix to_matrix() const {
    Matrix matrix(rows_, cols_);
    for (std::size_t i = 0; i < rows_; ++i) std::copy_n(row(i), cols_, matrix.row(i).data());
    return matrix;
  }

  bool empty() const { return rows_ == 0; }
  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  std::size_t stride() const { return stride_; }
  float* row(std::size_t i) { return values_.get() + i * stride_; }
  const float* row(std::size_t i) const { return values_.get() + i * stride_; }

  /// Lets products see what was written to these rows.
  void publish(std::size_t first, std::size_t count) {
    if (rounded_) kernels().to_bf16(row(first), rounded_.get() + first * stride_, count * stride_);
  }

  Operand operand(std::size_t first, std::size_t count) const {
    if (rounded_) return {rounded_.get() + first * stride_, true, count, cols_, stride_, 1};
    return {row(first), false, count, cols_, stride_, 1};
  }

  /// `count` columns from `first` on, in float32. A kernel may read a granule past their end.
  Operand columns(std::size_t first, std::size_t count) const {
    return {row(0) + first, false, rows_, count, stride_, 1};
  }

 private:
  /// Whole granules, but never a multiple of 2 KiB, at which a column's values evict each other.
  static std::size_t stride_for(std::size_t cols) {
    const std::size_t stride = divide_up(cols, granule) * granule;
    return stride % 512 == 0 ? stride + granule : stride;
  }

  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  Aligned<float> values_;
  Aligned<Bf16> rounded_;
};

}  // namespace cda::cpu
