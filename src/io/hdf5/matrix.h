#pragma once

#include "cda/rows.h"
#include "io/hdf5/node.h"

namespace cda::hdf5 {

/// A dense array, or a group of `data`, `indices` and `indptr`.
struct StoredMatrix {
  Node node;
  std::size_t height = 0;
  std::size_t width = 0;
  bool is_by_column = false;
};

/// As anndata stores one.
StoredMatrix matrix_at(const Node& node);

/// Some values from its start, its middle and its end.
std::vector<float> glimpse_of(const StoredMatrix& matrix);

/// Reads it in chunks, and keeps the `columns`, which rise. Large ones go on to a temporary file.
Rows read_rows(const StoredMatrix& matrix, const std::vector<std::size_t>& columns, const std::string& name);

}  // namespace cda::hdf5
