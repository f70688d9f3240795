#include "engine/cpu/sparse_rows.h"

#include <numeric>

namespace cda::cpu {

SparseRows::SparseRows(std::size_t rows, std::size_t cols, std::size_t capacity)
    : capacity_(capacity), starts_(rows + 2), indices_(capacity + cols + 16), values_(indices_.size()) {}

bool SparseRows::assign(const Panel& dense, std::size_t first, std::size_t count) {
  rows_ = count;
  for (std::size_t row = 0; row < count; ++row) {
    const std::size_t start = starts_[row];
    starts_[row + 1] = start + sparse_kernels().list_non_zeros(dense.row(first + row), dense.cols(),
                                                               &indices_[start], &values_[start]);
    if (starts_[row + 1] > capacity_) return false;
  }
  return true;
}

// A counting sort. Each row's start is kept one place late, where it serves as the cursor and ends as the
// next start.
void SparseRows::assign_transposed(const SparseRows& other, std::size_t cols) {
  rows_ = cols;
  std::ranges::fill(starts_, 0);
  for (std::size_t k = 0; k < other.starts_[other.rows_]; ++k) ++starts_[other.indices_[k] + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  for (std::uint32_t row = 0; row < other.rows_; ++row) {
    const SparseVector list = other[row];
    for (std::size_t k = 0; k < list.size; ++k) {
      const std::size_t place = starts_[list.indices[k] + 1]++;
      indices_[place] = row;
      values_[place] = list.values[k];
    }
  }
}

SparseInputs::SparseInputs(std::size_t rows, std::size_t inputs)
    : rows_(rows), inputs_(inputs), by_row_(rows, inputs, 1 + rows * inputs / 6) {}

void SparseInputs::transpose() {
  if (by_input_.capacity() < by_row_.capacity()) by_input_ = SparseRows(inputs_, rows_, by_row_.capacity());
  by_input_.assign_transposed(by_row_, inputs_);
}

void SparseInputs::assign(const Panel& batch) {
  while (!by_row_.assign(batch, 0, rows_)) by_row_ = SparseRows(rows_, inputs_, 2 * by_row_.capacity());
}

}  // namespace cda::cpu
