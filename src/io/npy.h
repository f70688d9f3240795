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

/// The header of an array of a `type` such as "f4", whose bytes are to follow.
std::string npy_header(std::string_view type, const std::vector<std::size_t>& shape);

}  // namespace cda
