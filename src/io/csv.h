#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cda {

/// `text` as one cell: quoted where it must be, and after an apostrophe where a spreadsheet would run it.
std::string csv_cell(std::string_view text);

/// Each of `texts` as a cell and a comma. Numbers stay as they are.
std::string csv_prefix(const std::vector<std::string>& texts);
/// The same as a whole line.
std::string csv_line(const std::vector<std::string>& texts);

}  // namespace cda
