// Columns in memory are written out as text, so that a data frame and its CSV file give the same rows.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "data/table/contents.h"
#include "data/table/dates.h"

namespace cda {
namespace {

std::size_t length_of(const ColumnValues& column) {
  return std::visit([](const auto& values) { return values.size(); }, column.values);
}

class ColumnWriter {
 public:
  explicit ColumnWriter(const ColumnValues& column) : column_(column) {
    const auto* numbers = std::get_if<std::span<const double>>(&column.values);
    if (numbers == nullptr || column.type != ColumnType::date) return;
    const bool has_times = std::ranges::any_of(*numbers, [](double days) { return days > std::floor(days); });
    dates_ = DateStyle::iso(has_times);
  }

  void append(std::size_t row, std::string& text) const {
    if (const auto* words = std::get_if<std::vector<std::string>>(&column_.values)) {
      text += quoted_cell((*words)[row]);
    } else if (const double value = std::get<0>(column_.values)[row]; dates_ && std::isfinite(value)) {
      text += dates_->spell(value);
    } else if (column_.type == ColumnType::boolean && !std::isnan(value)) {
      text += value != 0 ? "True" : "False";
    } else if (!std::isnan(value)) {
      fmt::format_to(std::back_inserter(text), "{}", value);
    }
  }

 private:
  const ColumnValues& column_;
  std::optional<DateStyle> dates_;
};

void require_table_shape(std::span<const ColumnValues> columns, const std::string& name) {
  if (columns.empty() || length_of(columns[0]) == 0)
    throw InputError(fmt::format("{} holds no values. Give at least one row and one column.", name));
  if (columns.size() > max_table_columns) {
    throw InputError(fmt::format("{} has more than the {} columns that a table may have. Give an array.",
                                 name, max_table_columns));
  }
  for (const ColumnValues& column : columns) {
    if (length_of(column) == length_of(columns[0])) continue;
    throw InputError(
        fmt::format("{} has {} values in column {}, but {} in the first. Give all the same length.", name,
                    length_of(column), excerpt(column.name), length_of(columns[0])));
  }
}

}  // namespace

Table Table::from_columns(std::span<const ColumnValues> columns, const TableOptions& options,
                          const std::string& name) {
  require_table_shape(columns, name);
  Grid grid{.name = name, .is_file = false, .width = columns.size(), .used_width = columns.size()};
  for (const std::string& word : options.gaps) grid.gap_keys.push_back(matching_key(word));
  if (std::ranges::any_of(columns, [](const ColumnValues& column) { return !column.name.empty(); })) {
    for (const ColumnValues& column : columns) {
      grid.header.push_back(column.name);
      grid.text += quoted_cell(column.name) + ',';
    }
    grid.text.back() = '\n';
  }
  const std::vector<ColumnWriter> writers(columns.begin(), columns.end());
  for (std::size_t row = 0; row < length_of(columns[0]); ++row) {
    grid.row_starts.push_back(grid.text.size());
    for (const ColumnWriter& writer : writers) {
      writer.append(row, grid.text);
      grid.text += ',';
    }
    grid.text.back() = '\n';
  }
  StatedTypes types;
  for (const ColumnValues& column : columns) types.push_back(column.type);
  return Table(std::make_shared<Contents>(std::move(grid), options, "", std::move(types)));
}

}  // namespace cda
