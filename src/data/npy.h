#pragma once

#include "cda/data.h"
#include "cda/files.h"
#include "data/array.h"
#include "data/source.h"

namespace cda {

/// `code` is a byte order, a kind and a size, such as "<f4".
ElementType parse_numpy_type(std::string_view code);

/// NumPy's format for one array, versions 1 to 3.
bool starts_as_npy(InputStream& stream);
ArrayHeader read_npy_header(InputStream& stream);

bool is_npy(const std::filesystem::path& path);
Dataset read_npy(const Source& source);

/// The header of `rows` items of float32, each of the dimensions `item`. Their bytes are to follow.
void start_npy(AtomicFile& file, std::size_t rows, const std::vector<std::size_t>& item);
/// As int64 where that keeps every label's spelling, else as text.
void write_npy(AtomicFile& file, const Labels& labels);

}  // namespace cda
