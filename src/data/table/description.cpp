#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "data/table/contents.h"

namespace cda {
namespace {

constexpr std::size_t max_listed = 30;

std::string listed(std::vector<std::string> names) {
  if (const std::size_t count = names.size(); count > max_listed) {
    names.resize(max_listed);
    names.back() += fmt::format(" and {} more", count - max_listed);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

void add_line(std::string& text, std::string_view heading, const std::vector<std::string>& names) {
  if (!names.empty()) text += fmt::format("\n  {}: {}", heading, listed(names));
}

std::string plain_excerpt(const std::string& name) {
  const std::string quoted = excerpt(name);
  return quoted.substr(1, quoted.size() - 2);
}

std::string entry_of(const Column& column) {
  std::string name = plain_excerpt(column.name);
  if (column.folded)
    return fmt::format("{} (its {} most frequent, and the rest as one)", name, column.categories.size() - 1);
  if (column.type == ColumnType::category) return fmt::format("{} ({})", name, column.categories.size());
  if (column.date_order == DateOrder::day_first) return name + " (day first)";
  if (column.date_order == DateOrder::month_first) return name + " (month first)";
  return name;
}

std::vector<std::string> names_with(const Table::Contents& table, ColumnRole role) {
  std::vector<std::string> names;
  for (const std::size_t j : positions_with(*table.layout, role)) {
    if (j < table.grid.used_width) names.push_back(plain_excerpt(table.layout->names[j]));
  }
  return names;
}

}  // namespace

std::string describe_columns(const std::vector<Column>& columns) {
  constexpr std::array<std::pair<ColumnType, std::string_view>, 5> types{
      {{ColumnType::number, "numbers"},
       {ColumnType::whole, "whole numbers"},
       {ColumnType::boolean, "booleans"},
       {ColumnType::category, "categories"},
       {ColumnType::date, "dates"}}};
  std::string text;
  for (const auto& [type, heading] : types) {
    std::vector<std::string> names;
    for (const Column& column : columns) {
      if (column.type == type) names.push_back(entry_of(column));
    }
    add_line(text, heading, names);
  }
  return text;
}

std::vector<std::string> left_out_warnings(const Table::Contents& table) {
  std::vector<std::string> warnings;
  for (const auto& [role, reason] : {std::pair(ColumnRole::identifier, "identifiers"),
                                     {ColumnRole::free_text, "free text"},
                                     {ColumnRole::empty, "empty, or nearly"}}) {
    if (const auto names = names_with(table, role); !names.empty())
      warnings.push_back(fmt::format("Columns left out as {}: {}", reason, listed(names)));
  }
  return warnings;
}

std::string Table::description() const {
  const Grid& grid = contents_->grid;
  std::string text =
      fmt::format("Read {} as a table of {} row{}", grid.name, row_count(), row_count() == 1 ? "" : "s");
  if (grid.is_file() && grid.header.empty()) text += " with no header";
  if (grid.title_lines > 0)
    text += fmt::format(", below {} title line{}", grid.title_lines, grid.title_lines == 1 ? "" : "s");
  if (grid.has_totals) text += ", above a line of totals";
  text += ':';
  text += describe_columns(contents_->columns);
  add_line(text, "labels", names_with(*contents_, ColumnRole::label));
  add_line(text, "left out as asked", names_with(*contents_, ColumnRole::ignored));
  return text;
}

}  // namespace cda
