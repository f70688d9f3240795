#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/data.h"
#include "cda/matrix.h"

namespace cda {

/// `text` as one cell: quoted where it must be, and after an apostrophe where a spreadsheet would run it.
std::string csv_cell(std::string_view text);

/// Each of `texts` as a cell and a comma. Numbers stay as they are.
std::string csv_prefix(const std::vector<std::string>& texts);
/// The same as a whole line.
std::string csv_line(const std::vector<std::string>& texts);

/// Each number has the fewest digits that read back as the same `element`.
std::string csv_line(std::span<const long double> numbers, Element element);

/// Hands `write` the file in pieces. Each number has the fewest digits that read back as the same float.
void write_csv(const Matrix& matrix, const std::vector<std::string>& column_names, const RowPrefix& prefix,
               const std::function<void(std::string_view)>& write);
void write_csv(const Labels& labels, const RowPrefix& prefix,
               const std::function<void(std::string_view)>& write);

}  // namespace cda
