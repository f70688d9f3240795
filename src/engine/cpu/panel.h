#pragma once

#include <algorithm>
#include <cstddef>

#include "cda/matrix.h"
#include "core/aligned.h"
#include "core/chunks.h"
#include "core/product.h"
#include "engine/cpu/kernels.h"

namespace cda::cpu {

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

  Panel(const View& values, bool with_bf16) : Panel(values.rows, values.cols, with_bf16) {
    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t j = 0; j < cols_; ++j)
        row(i)[j] = values.floats()[i * values.row_step + j * values.col_step];
    }
    publish(0, rows_);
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

  /// `count` rows from `first` on, as products read them. A kernel may read a granule past their end.
  View operand(std::size_t first, std::size_t count) const {
    View view(row(first), count, cols_, stride_);
    if (rounded_) view.data = rounded_.get() + first * stride_;
    view.is_bf16 = rounded_ != nullptr;
    return view;
  }

  /// All values, in float32.
  View view() const { return {row(0), rows_, cols_, stride_}; }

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
