#pragma once

#include <filesystem>
#include <iosfwd>
#include <vector>

#include "cda/data.h"

namespace cda {

/// Whether rows of these columns say what they mean as bare numbers: no categories, dates or origins.
bool are_plain_numbers(const std::vector<Column>& columns);

/// Writes a model's view of a table's rows as a new CSV file, with categories by name and dates in ISO 8601.
void write_cells(const std::filesystem::path& destination, const Matrix& rows,
                 const std::vector<Column>& columns, const RowPrefix& prefix, std::ostream& standard_output);

}  // namespace cda
