#pragma once

#include "cda/data.h"
#include "cda/files.h"
#include "data/array.h"
#include "data/source.h"

namespace cda {

/// NumPy's format for one array, versions 1 to 3.
bool starts_as_npy(InputStream& stream);
ArrayHeader read_npy_header(InputStream& stream);

bool is_npy(const std::filesystem::path& path);
Dataset read_npy(const Source& source);

/// Each row takes the shape of `image`, if there is one.
void write_npy(AtomicFile& file, const Matrix& matrix, const std::optional<ImageShape>& image = {});
/// As int64 where that keeps every label's spelling, else as text.
void write_npy(AtomicFile& file, const Labels& labels);

}  // namespace cda
