#pragma once

#include "cda/data.h"
#include "data/source.h"

namespace cda {

/// A Matrix Market file, or the folder in which 10x Genomics puts one beside the names of its genes.
bool is_matrix_market(const std::filesystem::path& path);
Dataset read_matrix_market(const Source& source);

}  // namespace cda
