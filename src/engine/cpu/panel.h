#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

#include "cda/matrix.h"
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
  Panel() = default;
  Panel(std::size_t rows, std::size_t cols, bool with_bf16 = false)
      : rows_(rows),
        cols_(cols),
        stride_(stride_for(cols, with_bf16 ? 32 : 16)),
        values_(zeros<float>(rows * stride_)),
        rounded_(zeros<Bf16>(with_bf16 ? rows * stride_ : 0)) {}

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

 private:
  /// Whole cache lines, but never a multiple of 2 KiB, at which a column's values evict each other.
  static std::size_t stride_for(std::size_t cols, std::size_t line) {
    const std::size_t stride = (cols + line - 1) / line * line;
    return stride % 512 == 0 ? stride + 32 : stride;
  }

  template <class T>
  static hwy::AlignedFreeUniquePtr<T[]> zeros(std::size_t count) {
    if (count == 0) return {};
    auto values = hwy::AllocateAligned<T>(count);
    if (!values) throw std::bad_alloc();
    detail::prefer_huge_pages(values.get(), count * sizeof(T));
    std::fill_n(values.get(), count, T{});
    return values;
  }

  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  hwy::AlignedFreeUniquePtr<float[]> values_;
  hwy::AlignedFreeUniquePtr<Bf16[]> rounded_;
};

}  // namespace cda::cpu
