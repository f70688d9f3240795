#include <fmt/format.h>

#include <array>

#include "data/table/contents.h"

namespace cda {
namespace {

constexpr std::size_t max_listed = 30;

void add_line(std::string& text, std::string_view heading, std::vector<std::string> names) {
  if (names.empty()) return;
  if (const std::size_t count = names.size(); count > max_listed) {
    names.resize(max_listed);
    names.back() += fmt::format(" and {} more", count - max_listed);
  }
  text += fmt::format("\n  {}: {}", heading, fmt::join(names, ", "));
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
    add_line(text, heading, std::move(names));
  }
  return text;
}

std::string Table::description() const {
  constexpr std::array<std::pair<ColumnRole, std::string_view>, 5> roles{
      {{ColumnRole::label, "labels"},
       {ColumnRole::identifier, "left out as identifiers"},
       {ColumnRole::free_text, "left out as free text"},
       {ColumnRole::empty, "left out as empty"},
       {ColumnRole::ignored, "left out as asked"}}};

  const Grid& grid = contents_->grid;
  std::string text =
      fmt::format("Read {} as a table of {} row{}", grid.name, row_count(), row_count() == 1 ? "" : "s");
  if (grid.is_file && grid.header.empty()) text += " with no header";
  if (grid.title_lines > 0)
    text += fmt::format(", below {} title line{}", grid.title_lines, grid.title_lines == 1 ? "" : "s");
  if (grid.has_totals) text += ", above a line of totals";
  text += ':';
  text += describe_columns(contents_->columns);
  for (const auto& [role, heading] : roles) {
    std::vector<std::string> names;
    for (const std::size_t j : positions_with(layout(), role)) {
      if (j < grid.used_width) names.push_back(plain_excerpt(layout().names[j]));
    }
    add_line(text, heading, std::move(names));
  }
  return text;
}

}  // namespace cda
