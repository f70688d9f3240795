#pragma once

#include "cda/data.h"
#include "io/input_stream.h"
#include "io/source.h"

namespace cda {

/// By its name, a Matrix Market file; or a folder in which one lies beside a list of genes, as 10x's do.
bool is_matrix_market(const std::filesystem::path& path);
bool starts_as_matrix_market(InputStream& stream);

Dataset read_matrix_market(const Source& source);
Dataset read_matrix_market(const Source& source, InputStream stream);

}  // namespace cda
