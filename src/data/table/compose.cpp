#include "data/table/compose.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "cda/files.h"
#include "data/csv.h"
#include "data/table/dates.h"
#include "data/write.h"

namespace cda {
namespace {

Table::Speller iso_speller(const Matrix& rows, std::size_t j, double origin) {
  bool has_times = false;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    has_times = has_times || origin + rows(i, j) > std::floor(origin + rows(i, j));
  return [style = DateStyle::iso(has_times), origin](double days) { return style.spell(origin + days); };
}

std::string cell_of(const Column& column, const Table::Speller& date_speller, float value) {
  if (std::isnan(value)) return "";
  if (column.is_categorical()) {
    const auto index = static_cast<std::size_t>(value);
    const bool is_named = index + (column.folded ? 1 : 0) < column.categories.size();
    return is_named ? column.categories[index] : "";
  }
  const double number = column.origin + value;
  if (column.type == ColumnType::date) return date_speller(value);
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
                 const std::vector<Column>& columns, const RowPrefix& prefix,
                 std::vector<Table::Speller> spellers, std::ostream& standard_output) {
  for (std::size_t j = spellers.size(); j < columns.size(); ++j)
    spellers.push_back(iso_speller(rows, j, columns[j].origin));
  std::vector<std::string> cells = prefix.names;
  for (const Column& column : columns) cells.push_back(column.name);
  std::string text = line_of(cells);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    cells = prefix.cells ? prefix.cells(i) : std::vector<std::string>{};
    for (std::size_t j = 0; j < columns.size(); ++j)
      cells.push_back(cell_of(columns[j], spellers[j], rows(i, j)));
    text += line_of(cells);
  }
  destination == "-" ? print_piece(standard_output, text) : write_file(destination, text);
}

}  // namespace cda
