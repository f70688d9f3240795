#pragma once

// Which files belong together, as 10x Genomics writes them and as GEO and other tools rename them.

#include <filesystem>
#include <optional>
#include <vector>

#include "io/source.h"

namespace cda {

struct TenxFiles {
  std::filesystem::path matrix;
  std::optional<std::filesystem::path> features;
  std::optional<std::filesystem::path> barcodes;
  std::vector<std::string> warnings;  ///< Of lists whose names leave a doubt.
};

/// The lists of a matrix, if it has any. Throws InputError if it lies among lists of which none is its own.
TenxFiles files_beside(const std::filesystem::path& matrix);

/// The matrices of cells in a folder, or else in the nearest folders below it.
std::vector<std::filesystem::path> matrices_in(const std::filesystem::path& folder);

/// The only one of a folder's `matrices`, or its matrix.mtx where all count the same cells.
/// Throws InputError that names the choices.
std::filesystem::path main_matrix(const Source& folder, const std::vector<std::filesystem::path>& matrices);

}  // namespace cda
