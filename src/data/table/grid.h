#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cda/context.h"
#include "data/table/record.h"
#include "data/table/series.h"

namespace cda {

/// A table's cells: a file's text and where its rows are, or a data frame's columns.
struct Grid {
  std::string text;            ///< In UTF-8.
  std::string name;            ///< For messages.
  std::string encoding;        ///< Of the file, if not UTF-8.
  std::vector<Series> series;  ///< Of a data frame, which has no text.
  /// The `matching_key` of each of the user's own words for a gap: in any column, and at each position.
  std::vector<std::string> gap_keys;
  std::vector<std::vector<std::string>> column_gap_keys;

  char separator = ',';
  std::vector<std::string> header;  ///< Empty if there is none.
  std::size_t width = 0;
  std::size_t used_width = 0;  ///< Less the blank, nameless columns that separators at the end leave.
  std::size_t title_lines = 0;
  bool has_totals = false;  ///< In a last line, which is not among the rows.
  std::vector<std::size_t> row_starts;
  std::optional<std::size_t> first_skipped;  ///< The offset of the first line of separators alone.

  /// Finds the rows from `offset` on, given the separator, header and width. Throws InputError if one is
  /// ragged or past a limit.
  void index_rows(std::size_t offset);

  bool is_file() const { return series.empty(); }
  std::size_t row_count() const { return is_file() ? row_starts.size() : series[0].size(); }
  /// The data frame's column at `position`, if it holds numbers.
  const Series* numbers_at(std::size_t position) const {
    return !is_file() && series[position].holds_numbers() ? &series[position] : nullptr;
  }

  /// Gives `record` at least `width` cells of a file, in which the user's words for a gap are blank.
  void read(std::size_t row, Record& record) const;
  void blank_gaps(Record& record) const;
  std::string cell(std::size_t row, std::size_t position) const;

  /// Calls visit(row, i, text) for the cell at each `positions[i]`, row by row.
  template <class Visit>
  void for_each_cell(const std::vector<std::size_t>& positions, Visit visit) const {
    Record record;
    for (std::size_t row = 0; !positions.empty() && row < row_count(); ++row) {
      if (is_file()) read(row, record);
      Interruptible::advance(8 * positions.size());
      for (std::size_t i = 0; i < positions.size(); ++i)
        is_file() ? visit(row, i, record.cells[positions[i]]) : visit(row, i, cell(row, positions[i]));
    }
  }

  /// Whether the user has said that `text` is a gap there.
  bool is_declared_gap(std::string_view text, std::size_t position) const;
  std::size_t line_at(std::size_t offset) const;
  /// Such as "'a.csv', line 7, column 2 ('age')".
  std::string place(std::size_t row, std::size_t position) const;
  void require_within_limits(const Record& record) const;
};

}  // namespace cda
