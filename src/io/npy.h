#pragma once

#include "cda/data.h"
#include "cda/files.h"
#include "io/array.h"
#include "io/source.h"

namespace cda {

/// `code` is a byte order, a kind and a size, such as "<f4".
ElementType parse_numpy_type(std::string_view code);

/// NumPy's format for one array, versions 1 to 3.
bool starts_as_npy(InputStream& stream);
ArrayHeader read_npy_header(InputStream& stream);

bool is_npy(const std::filesystem::path& path);
Dataset read_npy(const Source& source);

/// The header of an array, whose bytes are to follow.
void start_npy(AtomicFile& file, const std::vector<std::size_t>& shape, Element element = Element::float32);
void append_npy(AtomicFile& file, std::span<const long double> values, Element element);
void write_npy_vector(AtomicFile& file, std::span<const float> values);
/// As int64 where that keeps every label's spelling, else as text.
void write_npy(AtomicFile& file, const Labels& labels);

}  // namespace cda
