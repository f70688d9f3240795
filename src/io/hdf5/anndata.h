#pragma once

// anndata's files, and Cell Ranger's.

#include "cda/data.h"
#include "io/hdf5/node.h"
#include "io/source.h"

namespace cda {

/// By its name, or else by its first bytes.
bool is_hdf5(const std::filesystem::path& path);
Dataset read_hdf5(const Source& source);

namespace hdf5 {

inline bool is_anndata(const Node& root) {
  return root.has("obs");
}

/// The names in `var`, and any IDs.
ColumnNames genes_in(const Node& var);

}  // namespace hdf5
}  // namespace cda
