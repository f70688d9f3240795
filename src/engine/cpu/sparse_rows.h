#pragma once

#include <cstdint>
#include <vector>

#include "engine/cpu/sparse_kernels.h"

namespace cda::cpu {

/// The lists of a sparse matrix's rows, one after another.
class SparseRows {
 public:
  SparseRows() = default;
  /// Room for `capacity` values in a matrix of this shape.
  SparseRows(std::size_t rows, std::size_t cols, std::size_t capacity);

  /// Lists the non-zero values of `count` rows of `dense` from `first` on. False if there is no room.
  bool assign(const Panel& dense, std::size_t first, std::size_t count);
  /// Becomes the transpose of `other`, which has `cols` columns.
  void assign_transposed(const SparseRows& other, std::size_t cols);

  std::size_t capacity() const { return capacity_; }
  SparseVector operator[](std::size_t row) const {
    return {&indices_[starts_[row]], &values_[starts_[row]], starts_[row + 1] - starts_[row]};
  }

 private:
  std::size_t capacity_ = 0;
  std::size_t rows_ = 0;
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> indices_;
  std::vector<float> values_;
};

/// A batch of sparse inputs by row, for the forward product, and the batch before it by input, for its
/// gradient.
class SparseInputs {
 public:
  SparseInputs(std::size_t rows, std::size_t inputs);

  /// Turns the batch that is listed by row into the one by input.
  void transpose();
  /// Lists a new batch by row. One that is unusually dense makes the lists grow.
  void assign(const Panel& batch);

  const SparseRows& by_row() const { return by_row_; }
  const SparseRows& by_input() const { return by_input_; }

 private:
  std::size_t rows_;
  std::size_t inputs_;
  SparseRows by_row_;
  SparseRows by_input_;
};

}  // namespace cda::cpu
