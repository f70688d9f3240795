#include "io/csv/compose.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ostream>

#include "cda/files.h"
#include "data/table/dates.h"
#include "io/csv.h"
#include "io/npy.h"
#include "io/write.h"

namespace cda {
namespace {

Table::Speller iso_speller(const Matrix& rows, std::size_t j, double origin) {
  bool has_times = false;
  for (std::size_t i = 0; i < rows.rows(); ++i)
    has_times = has_times || origin + rows(i, j) > std::floor(origin + rows(i, j));
  return [style = DateStyle::iso(has_times), origin](double days) { return style.spell(origin + days); };
}

bool is_rare(const Column& column, float value) {
  return column.is_categorical() && value >= static_cast<float>(column.named_categories().size());
}

std::string cell_of(const Column& column, const Table::Speller& date_speller, float value) {
  if (std::isnan(value) || is_rare(column, value)) return "";
  if (column.is_categorical()) return column.categories[static_cast<std::size_t>(value)];
  const double number = column.origin + value;
  if (column.type == ColumnType::date) return date_speller(value);
  if (column.type == ColumnType::whole)
    return fmt::format("{:.0f}", static_cast<long double>(column.origin) + value);
  return column.origin == 0 ? fmt::format("{}", value) : fmt::format("{:.15g}", number);
}

std::vector<std::size_t> order_in(const std::optional<Table>& source, const std::vector<Column>& columns) {
  std::vector<std::size_t> order(columns.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (!source) return order;
  const std::vector<std::size_t> positions = source->positions_of(columns);
  std::ranges::sort(order, {}, [&](std::size_t j) { return positions[j]; });
  return order;
}

}  // namespace

void write_cells(const std::filesystem::path& destination, const Matrix& rows,
                 const std::vector<Column>& columns, const RowPrefix& prefix,
                 const std::optional<Table>& source, std::ostream& standard_output) {
  auto spellers = source ? source->spellers(columns) : std::vector<Table::Speller>();
  for (std::size_t j = spellers.size(); j < columns.size(); ++j)
    spellers.push_back(iso_speller(rows, j, columns[j].origin));
  const auto positions = source ? source->positions_of(columns) : std::vector<std::size_t>();
  const std::vector<std::size_t> order = order_in(source, columns);
  std::vector<std::string> cells = prefix.names;
  for (const std::size_t j : order) cells.push_back(columns[j].name);
  std::string text = csv_line(cells);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    cells = prefix.cells ? prefix.cells(i) : std::vector<std::string>{};
    for (const std::size_t j : order) {
      cells.push_back(source && is_rare(columns[j], rows(i, j))
                          ? source->cells(i)[positions[j]]
                          : cell_of(columns[j], spellers[j], rows(i, j)));
    }
    text += csv_line(cells);
  }
  destination == "-" ? print_piece(standard_output, text) : write_file(destination, text);
}

void write_numbers(const std::filesystem::path& destination, const Matrix& rows,
                   const std::vector<Column>& columns, const std::optional<Table>& source,
                   std::ostream& standard_output) {
  const Element element = are_plain_numbers(columns) ? Element::float32 : Element::float64;
  const auto for_each_row = [&, order = order_in(source, columns)](const auto& take) {
    std::vector<long double> row(order.size());
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      std::ranges::transform(order, row.begin(),
                             [&](std::size_t j) { return columns[j].origin + rows(i, j); });
      take(row);
    }
  };
  const auto as_npy = [&](AtomicFile& file) {
    start_npy(file, {rows.rows(), rows.cols()}, element);
    for_each_row([&](const auto& row) { append_npy(file, row, element); });
  };
  const auto as_csv = [&](const WritePiece& write) {
    for_each_row([&](const auto& row) { write(csv_line(row, element)); });
  };
  write_table(destination, standard_output, as_npy, as_csv);
}

}  // namespace cda
