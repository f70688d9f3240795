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

}  // namespace cda::cpu
