#pragma once

#include "cda/data.h"
#include "io/array.h"
#include "io/source.h"

namespace cda {

/// IDX, the format of MNIST. Its files have no fixed extension, so they are known by their first bytes.
bool starts_as_idx(InputStream& stream);
ArrayHeader read_idx_header(InputStream& stream);

bool is_idx(const std::filesystem::path& path);
/// The own labels of "train-images-idx3-ubyte" are in "train-labels-idx1-ubyte" beside it.
Dataset read_idx(const Source& source);

}  // namespace cda
