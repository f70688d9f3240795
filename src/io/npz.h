#pragma once

#include "cda/data.h"
#include "io/source.h"

namespace cda {

/// NumPy's zip archive of .npy files.
bool is_npz(const std::filesystem::path& path);
/// Where `source` does not name the rows' array, or `--label` the labels', they go by the usual names.
Dataset read_npz(const Source& source);
Labels read_npz_labels(const Source& source, const Rows& rows);

}  // namespace cda
