#include "table_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "data/table/words.h"

namespace cda::cli {

void note_unknown_categories(const Dataset& data, const std::vector<Column>& columns,
                             const Context& context) {
  constexpr std::size_t max_named = 10;
  if (!data.table || std::ranges::none_of(columns, &Column::is_categorical)) return;
  const Rows rows = data.rows.matched_to(columns);
  const std::vector<std::size_t> positions = data.table->positions_of(columns);
  std::vector<float> values(columns.size());
  std::set<std::string> unknown;
  for (std::size_t row = 0; rows.range().has_gaps && row < rows.count() && unknown.size() < max_named;
       ++row) {
    rows.read(row, values);
    std::vector<std::string> cells;
    for (std::size_t j = 0; j < columns.size() && unknown.size() < max_named; ++j) {
      if (!columns[j].is_categorical() || !std::isnan(values[j])) continue;
      if (cells.empty()) cells = data.table->cells(row);
      const std::string& cell = cells[positions[j]];
      if (!Table::is_gap(cell))
        unknown.insert(fmt::format("{} in {}", excerpt(cell), excerpt(columns[j].name)));
    }
  }
  if (unknown.empty()) return;
  context.note(fmt::format("categories that training never saw count as gaps: {}{}", fmt::join(unknown, ", "),
                           unknown.size() < max_named ? "" : ", and any others"));
}

}  // namespace cda::cli
