#include "data/table/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cda/error.h"
#include "cda/table.h"
#include "data/table/numbers.h"
#include "data/table/words.h"

namespace cda {
namespace {

[[noreturn]] void refuse_ragged(const Grid& grid, std::size_t offset, std::size_t expected) {
  Record record;
  record.split(grid.text, offset, grid.separator);
  const std::size_t count = record.cells.size();
  throw InputError(fmt::format(
      "{}, line {} has {} cell{}, but the table has {} columns. {}, or delete the line if it is no row. If "
      "'{}' is not "
      "what parts the cells, give --separator.",
      grid.name, grid.line_at(offset), count, count == 1 ? "" : "s", expected,
      count > expected ? "Put quotes around a cell that holds the separator" : "Give each gap its separator",
      grid.separator));
}

/// Whether the last row is called a total, and has the sum of some column.
bool ends_in_totals(const Grid& grid) {
  const std::size_t last = grid.row_starts.size() - 1;
  Record totals;
  grid.read(last, totals);
  const auto says_total = [](std::string_view cell) {
    constexpr std::array words{"total",  "totals", "grand total", "sum",    "summe",
                               "gesamt", "somme",  "suma",        "totale", "totaal"};
    return std::ranges::count(words, matching_key(cell.substr(0, cell.find(':')))) > 0;
  };
  if (last < 2 || std::ranges::none_of(totals.cells, says_total)) return false;
  Record record;
  for (const char mark : {'.', ','}) {
    std::vector<double> sums(grid.width);
    for (std::size_t row = 0; row < last; ++row) {
      grid.read(row, record);
      for (std::size_t j = 0; j < grid.width; ++j) sums[j] += read_number(record.cells[j], mark).value_or(0);
    }
    for (std::size_t j = 0; j < grid.width; ++j) {
      const double total = read_number(totals.cells[j], mark).value_or(0);
      if (std::abs(total - sums[j]) < 1e-4 * std::abs(total)) return true;
    }
  }
  return false;
}

}  // namespace

void Grid::index_rows(std::size_t offset) {
  used_width = header.size();
  while (used_width > 0 && header[used_width - 1].empty()) --used_width;
  std::size_t fewest_cells = width;
  std::size_t shortest_row = offset;
  for (Record record; offset < text.size(); offset = record.end) {
    record.split(text, offset, separator);
    require_within_limits(record);
    const std::size_t extent = record.extent();
    // pandas writes a gap in a lone column as "".
    if (extent == 0 && (width > 1 || record.written[0].empty())) {
      if (record.cells.size() > 1 && !first_skipped) first_skipped = offset;
      continue;
    }
    if (extent > width) refuse_ragged(*this, offset, width);
    used_width = std::max(used_width, extent);
    if (record.cells.size() < fewest_cells) {
      fewest_cells = record.cells.size();
      shortest_row = offset;
    }
    if (fewest_cells < used_width) refuse_ragged(*this, shortest_row, used_width);
    row_starts.push_back(offset);
  }
  if (row_starts.empty()) {
    throw InputError(
        fmt::format("{} has no rows.{}", name,
                    header.empty() ? "" : " If its one line is a row and no header, give --no-header."));
  }
  has_totals = ends_in_totals(*this);
  if (has_totals) row_starts.pop_back();
}

void Grid::read(std::size_t row, Record& record) const {
  record.split(text, row_starts.at(row), separator);
  if (record.cells.size() < width) record.cells.resize(width);
  blank_gaps(record);
}

bool Grid::is_declared_gap(std::string_view cell_text, std::size_t position) const {
  const bool has_own = position < column_gap_keys.size() && !column_gap_keys[position].empty();
  if (gap_keys.empty() && !has_own) return false;
  const std::string key = matching_key(cell_text);
  return std::ranges::count(gap_keys, key) > 0 ||
         (has_own && std::ranges::count(column_gap_keys[position], key) > 0);
}

void Grid::blank_gaps(Record& record) const {
  if (gap_keys.empty() && column_gap_keys.empty()) return;
  for (std::size_t j = 0; j < record.cells.size(); ++j) {
    if (is_declared_gap(record.cells[j], j)) record.cells[j] = {};
  }
}

std::string Grid::cell(std::size_t row, std::size_t position) const {
  if (!is_file()) {
    std::string own = series[position].text(row);
    return is_declared_gap(own, position) ? "" : own;
  }
  Record record;
  read(row, record);
  return std::string(record.cells[position]);
}

std::size_t Grid::line_at(std::size_t offset) const {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) ++line;
  }
  return line;
}

std::string Grid::place(std::size_t row, std::size_t position) const {
  const bool is_named = position < header.size() && !header[position].empty();
  return fmt::format("{}, {} {}, column {}{}", name, is_file() ? "line" : "row",
                     is_file() ? line_at(row_starts[row]) : row + 1, position + 1,
                     is_named ? fmt::format(" ({})", excerpt(header[position])) : "");
}

void Grid::require_within_limits(const Record& record) const {
  if (record.cells.size() > max_table_columns) {
    throw InputError(fmt::format(
        "{}, line {} has more than the {} columns that a table may have. Save the numbers as .npy.", name,
        line_at(record.start), max_table_columns));
  }
  if (record.has_open_quote) {
    throw InputError(fmt::format(
        "{}, line {} opens a quote that never closes. Close it, or copy the file again if it is cut off.",
        name, line_at(record.start)));
  }
  if (record.end - record.start <= max_cell_bytes) return;
  for (std::size_t j = 0; j < record.cells.size(); ++j) {
    if (record.cells[j].size() <= max_cell_bytes) continue;
    throw InputError(
        fmt::format("{}, line {}, column {} is longer than the {} bytes that a cell may have. Shorten it, or "
                    "look for a stray quote.",
                    name, line_at(record.start), j + 1, max_cell_bytes));
  }
}

}  // namespace cda
