#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cda/sparse.h"

namespace cda {

constexpr std::size_t max_sparse_rows = 100'000'000;
constexpr std::size_t max_sparse_columns = 1 << 24;

/// Throws InputError if a sparse matrix of this size is past the limits.
void require_sparse_size(std::size_t rows, std::size_t columns, const std::string& name);

/// What a SparseView shows.
struct SparseMatrix {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> columns;
  std::vector<float> values;
  std::size_t width = 0;

  SparseView view() const { return {starts, columns, values, width}; }
};

/// A sparse matrix as a list of cells in any order. Each lies within the size.
struct SparseEntries {
  std::size_t height = 0;
  std::size_t width = 0;
  std::vector<std::int32_t> rows;
  std::vector<std::int32_t> columns;
  std::vector<float> values;

  void transpose();
  /// Drops all columns but `kept`, which rise.
  void keep_columns(const std::vector<std::size_t>& kept);
  Rows to_rows(const std::string& name) const;
};

class SparseSource : public RowSource {
 public:
  SparseSource(const SparseView& matrix, std::shared_ptr<const void> owner, const std::string& name);

  /// The stored column `first_index` comes first. Those that then lie outside the row are dropped.
  void read(std::size_t row, std::span<float> out) const final;

 private:
  SparseView matrix_;
  std::shared_ptr<const void> owner_;
};

}  // namespace cda
