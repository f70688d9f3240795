#include "data/table/compose.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "cda/error.h"
#include "cda/files.h"
#include "data/csv.h"
#include "data/table/dates.h"

namespace cda {
namespace {

std::string cell_of(const Column& column, float value) {
  if (std::isnan(value)) return "";
  if (column.is_categorical()) {
    const auto index = static_cast<std::size_t>(value);
    const bool is_named = index + (column.folded ? 1 : 0) < column.categories.size();
    return is_named ? column.categories[index] : "";
  }
  const double number = column.origin + value;
  if (column.type == ColumnType::date) return DateStyle({}, DateOrder::unknown).spell(number);
  if (column.type == ColumnType::whole) return fmt::format("{:.0f}", number);
  return column.origin == 0 ? fmt::format("{}", value) : fmt::format("{:.15g}", number);
}

std::string line_of(const std::vector<std::string>& cells) {
  std::string line = csv_prefix(cells);
  line.back() = '\n';
  return line;
}

}  // namespace

bool are_plain_numbers(const std::vector<Column>& columns) {
  return std::ranges::all_of(columns, [](const Column& column) {
    return !column.is_categorical() && column.type != ColumnType::date && column.origin == 0;
  });
}

void write_cells(const std::filesystem::path& destination, const Matrix& rows,
                 const std::vector<Column>& columns, const RowPrefix& prefix, std::ostream& standard_output) {
  std::vector<std::string> cells = prefix.names;
  for (const Column& column : columns) cells.push_back(column.name);
  std::string text = line_of(cells);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    cells = prefix.cells ? prefix.cells(i) : std::vector<std::string>{};
    for (std::size_t j = 0; j < columns.size(); ++j) cells.push_back(cell_of(columns[j], rows(i, j)));
    text += line_of(cells);
  }
  if (destination != "-") return write_file(destination, text);
  if (!(standard_output << text << std::flush))
    throw IoError("writing to standard output failed. Make room.");
}

}  // namespace cda
