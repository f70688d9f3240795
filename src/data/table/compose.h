#pragma once

#include <filesystem>
#include <iosfwd>
#include <vector>

#include "cda/data.h"

namespace cda {

/// Writes a model's view of a table's rows as a new CSV file, with categories by name and dates by their
/// `spellers`, or without any in ISO 8601.
void write_cells(const std::filesystem::path& destination, const Matrix& rows,
                 const std::vector<Column>& columns, const RowPrefix& prefix,
                 std::vector<Table::Speller> spellers, std::ostream& standard_output);

}  // namespace cda
