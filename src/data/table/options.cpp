// What the user's options say of a table's columns.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cda/error.h"
#include "cda/text.h"
#include "core/text.h"
#include "data/table/contents.h"

namespace cda {
namespace {

std::vector<std::string> distinct_names(const Grid& grid) {
  const std::set<std::string> given(grid.header.begin(), grid.header.end());
  TextMap<std::size_t> uses;
  std::vector<std::string> names;
  for (std::size_t j = 0; j < grid.width; ++j) {
    const bool is_named = j < grid.header.size() && !grid.header[j].empty();
    const std::string stem = is_named ? grid.header[j] : fmt::format("column_{}", j + 1);
    std::size_t& use = uses[stem];
    std::string name = stem;
    if (++use > 1) {
      while (given.contains(name = fmt::format("{}_{}", stem, use))) ++use;
    }
    names.push_back(name);
  }
  return names;
}

std::size_t locate_column(const Grid& grid, const TableLayout& layout, const std::string& wanted) {
  const auto number = parse_number<std::size_t>(wanted);
  if (const auto named = find_name(layout.names, wanted)) return *named;
  if (lower_case(wanted) == "last") return std::max<std::size_t>(grid.used_width, 1) - 1;
  if (number && *number >= 1 && *number <= grid.width) return *number - 1;
  throw InputError(fmt::format(
      "{} has no column {}.{} Give {}a position from 1 to {}, or 'last'.", grid.name, excerpt(wanted),
      did_you_mean(wanted, layout.names),
      layout.has_header ? "a name, " : "--header if its first line has names, or else ", grid.used_width));
}

}  // namespace

std::pair<TableLayout, std::vector<Stated>> apply_options(Grid& grid, const TableOptions& options,
                                                          const std::string& label) {
  TableLayout layout{!grid.header.empty(), distinct_names(grid)};
  std::vector<Stated> stated(grid.width);
  const auto locate = [&](const std::string& wanted) { return locate_column(grid, layout, wanted); };
  for (const auto& [wanted, type] : options.types) stated[locate(wanted)].type = type;
  for (const std::string& wanted : options.ignored) stated[locate(wanted)].role = ColumnRole::ignored;
  for (const std::string& wanted : options.identifiers) stated[locate(wanted)].role = ColumnRole::identifier;
  if (!label.empty()) stated[locate(label)].role = ColumnRole::label;
  for (const Stated& column : stated) layout.roles.push_back(column.role);

  for (const std::string& gap : options.gaps) {
    const std::size_t sign = gap.rfind('=');
    if (sign == gap.npos || sign == 0 || grid.text.find(gap) != gap.npos) {
      layout.gaps.push_back(gap);
      grid.gap_keys.push_back(matching_key(gap));
      for (Stated& column : stated) column.gaps.push_back(gap);
      continue;
    }
    const std::size_t position = locate(gap.substr(0, sign));
    grid.column_gap_keys.resize(grid.width);
    grid.column_gap_keys[position].push_back(matching_key(stated[position].gaps.emplace_back(gap, sign + 1)));
  }
  return {std::move(layout), std::move(stated)};
}

}  // namespace cda
