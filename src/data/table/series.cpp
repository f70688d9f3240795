#include "data/table/series.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/text.h"
#include "data/table/contents.h"
#include "data/table/dates.h"

namespace cda {
namespace {

void require_table_shape(const std::vector<Series>& columns, const std::string& name) {
  if (columns.empty() || columns[0].size() == 0)
    throw InputError(fmt::format("{} holds no values. Give at least one row and one column.", name));
  if (columns.size() > max_table_columns) {
    throw InputError(fmt::format("{} has more than the {} columns that a table may have. Give an array.",
                                 name, max_table_columns));
  }
  for (const Series& column : columns) {
    if (column.size() != columns[0].size()) {
      throw InputError(
          fmt::format("{} has {} values in column {}, but {} in the first. Give all the same length.", name,
                      column.size(), excerpt(column.name), columns[0].size()));
    }
    if (std::ranges::any_of(column.numbers, [](double x) { return std::isinf(x); })) {
      throw InputError(fmt::format("the column {} of {} holds an infinite value. Mend it, or make it NaN.",
                                   excerpt(column.name), name));
    }
  }
}

}  // namespace

std::string Series::text(std::size_t row) const {
  if (!holds_numbers()) return words[codes[row]];
  const double number = numbers[row];
  if (std::isnan(number)) return "";
  if (type == ColumnType::boolean) return number != 0 ? "True" : "False";
  if (type == ColumnType::date) return DateStyle::iso(number > std::floor(number)).spell(number);
  return base == 0 ? fmt::to_string(number) : fmt::format("{:.0f}", static_cast<long double>(base) + number);
}

std::uint32_t Series::code_of(std::string_view word) {
  word = trimmed(word);
  if (const auto known = code_of_word_.find(word); known != code_of_word_.end()) return known->second;
  words.emplace_back(word);
  return code_of_word_.emplace(word, words.size() - 1).first->second;
}

std::shared_ptr<const Table::Contents> contents_of(std::vector<Series> columns, const TableOptions& options,
                                                   const std::string& name) {
  require_table_shape(columns, name);
  Grid grid{.name = name, .width = columns.size(), .used_width = columns.size()};
  if (std::ranges::any_of(columns, [](const Series& column) { return !column.name.empty(); })) {
    for (const Series& column : columns) grid.header.push_back(column.name);
  }
  grid.series = std::move(columns);
  return std::make_shared<Table::Contents>(std::move(grid), options, "");
}

Table Table::from_columns(std::span<const ColumnValues> columns, const TableOptions& options,
                          const std::string& name) {
  std::vector<Series> all(columns.size());
  for (std::size_t j = 0; j < columns.size(); ++j) {
    Series& series = all[j];
    series.name = columns[j].name;
    series.type = columns[j].type;
    if (const auto* numbers = std::get_if<std::span<const double>>(&columns[j].values)) {
      series.numbers.assign(numbers->begin(), numbers->end());
    } else {
      for (const std::string& word : std::get<1>(columns[j].values))
        series.codes.push_back(series.code_of(word));
    }
  }
  return Table(contents_of(std::move(all), options, name));
}

}  // namespace cda
