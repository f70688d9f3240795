#pragma once

// Single cells as anndata keeps them.

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"

namespace cda {

/// "X", a layer's name or "raw", with some of that matrix's values.
struct CountsCandidate {
  std::string name;
  std::vector<float> values;
};

struct CountsChoice {
  std::size_t index = 0;
  std::string warning;  ///< Where the counts are, unless that was asked for, or is X.
};

/// The one that is `wanted`, or without that the one that holds the raw counts. Throws InputError, which
/// calls the data `name`, if there is none, or if it is unclear which.
CountsChoice choose_counts(const std::vector<CountsCandidate>& candidates, const std::string& wanted,
                           const std::string& name);

/// Which of `columns` is `wanted`. Letter case is forgiven. Throws InputError, which lists them, if none is.
std::string obs_column(const std::string& wanted, const std::vector<std::string>& columns,
                       const std::string& name);

/// A layer has the genes of X, where counts from raw may have more. Returns the column of each of X's among
/// the counts', by ID where both have those.
std::vector<std::size_t> columns_for_layer(const ColumnNames& of_counts, const ColumnNames& of_x);

/// Whether the name ends in .h5ad.
bool wants_anndata(const std::filesystem::path& path);

/// A result that has a row for each cell.
struct CellResult {
  enum class Kind { code, counts };

  Kind kind = Kind::code;  ///< For obsm["X_cda"], or for layers["cda_denoised"].
  /// Hands all rows to its argument, a chunk at a time.
  std::function<void(const std::function<void(const Matrix&)>&)> make;
};

/// Writes a copy of the AnnData file `source` that `data` was read from, with the result added, whole or not
/// at all. For data of another format, it makes a new one.
void write_anndata(const std::filesystem::path& path, const std::filesystem::path& source,
                   const Dataset& data, const CellResult& result);

}  // namespace cda
