#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <vector>

#include "cda/data.h"

namespace cda {

/// Writes rows in a model's `columns` as a new CSV file, with categories by name and dates in ISO 8601. Rows
/// that were made from a `source` take its order of columns, its way to write dates and its rare categories.
void write_cells(const std::filesystem::path& destination, const Matrix& rows,
                 const std::vector<Column>& columns, const RowPrefix& prefix,
                 const std::optional<Table>& source, std::ostream& standard_output);

/// Writes such rows as an array, of float64 if there are origins to add: a .npy file, or CSV without a
/// header.
void write_numbers(const std::filesystem::path& destination, const Matrix& rows,
                   const std::vector<Column>& columns, const std::optional<Table>& source,
                   std::ostream& standard_output);

}  // namespace cda
