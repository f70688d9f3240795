#pragma once

#include <algorithm>
#include <cstddef>

#include "cda/matrix.h"

namespace cda {

/// A copy of `rows` × `cols` values from the top of `whole`, from the column `first` on.
inline Matrix block_of(const Matrix& whole, std::size_t rows, std::size_t first, std::size_t cols) {
  Matrix block = Matrix::unset(rows, cols);
  for (std::size_t i = 0; i < rows; ++i)
    std::ranges::copy(whole.row(i).subspan(first, cols), block.row(i).begin());
  return block;
}

/// Copies `block` into `whole`, with its corner at (row, col).
inline void place(const Matrix& block, Matrix& whole, std::size_t row, std::size_t col) {
  for (std::size_t i = 0; i < block.rows(); ++i) std::ranges::copy(block.row(i), &whole(row + i, col));
}

inline Matrix beside(const Matrix& left, const Matrix& right) {
  Matrix both = Matrix::unset(left.rows(), left.cols() + right.cols());
  place(left, both, 0, 0);
  place(right, both, 0, left.cols());
  return both;
}

}  // namespace cda
