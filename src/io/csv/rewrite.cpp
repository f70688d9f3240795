#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <utility>

#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"
#include "data/table/contents.h"
#include "io/csv.h"
#include "io/sink.h"

namespace cda {
namespace {

bool needs_quotes(std::string_view text, char separator) {
  return text.find(separator) != text.npos || text.find_first_of("\"\r\n\t") != text.npos ||
         (text.empty() && separator == ' ');
}

void write_changed(const Grid& grid, const std::filesystem::path& destination, const Table::Changes& changes,
                   std::ostream& standard_output) {
  Sink sink(destination, standard_output, grid.encoding);
  const char* copied_to = grid.text.data();
  Record record;
  for (std::size_t row = 0; row < grid.row_starts.size(); ++row) {
    std::vector<CellChange> changed = changes(row);
    if (changed.empty()) continue;
    std::ranges::sort(changed, {}, &CellChange::position);
    if (changed.back().position >= grid.width ||
        std::ranges::adjacent_find(changed, {}, &CellChange::position) != changed.end()) {
      throw InputError(fmt::format("a change to row {} of {} is past its last column, or is given twice.",
                                   row + 1, grid.name));
    }
    grid.read(row, record);
    std::size_t last = record.written.size() - 1;  // A row may stop short of blank, nameless columns.
    for (const auto& [position, text] : changed) {
      std::string_view old = record.written[std::min(position, record.written.size() - 1)];
      if (position > last) old.remove_prefix(old.size());
      sink.write({copied_to, old.data()});
      for (; last < position; ++last) sink.write({&grid.separator, 1});
      sink.write(old.starts_with('"') || needs_quotes(text, grid.separator) ? quoted_cell(text) : text);
      copied_to = old.data() + old.size();
    }
  }
  sink.write({copied_to, grid.text.data() + grid.text.size()});
  sink.commit();
}

}  // namespace

void Table::write(const std::filesystem::path& destination, const Changes& changes,
                  std::ostream& standard_output) const {
  const Grid& grid = contents_->grid;
  if (grid.is_file()) return write_changed(grid, destination, changes, standard_output);
  Grid spelt{
      .text = grid.header.empty() ? "" : csv_line(grid.header), .name = grid.name, .width = grid.width};
  for (std::size_t row = 0; row < row_count(); ++row) {
    spelt.row_starts.push_back(spelt.text.size());
    spelt.text += csv_line(cells(row));
  }
  write_changed(spelt, destination, changes, standard_output);
}

}  // namespace cda
