#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "data/table/record.h"

namespace cda {

/// A table's text, and where its rows are.
struct Grid {
  std::string text;      ///< In UTF-8.
  std::string name;      ///< For messages.
  std::string encoding;  ///< Of the file, if not UTF-8.
  bool is_file = true;   ///< Or else it was composed from columns in memory, and has no lines to point to.
  std::vector<std::string> gap_keys;  ///< The `matching_key` of each of the user's own words for a gap.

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

  /// Gives `record` at least `width` cells, in which the user's words for a gap are blank.
  void read(std::size_t row, Record& record) const;
  void blank_gaps(Record& record) const;
  std::string cell(std::size_t row, std::size_t position) const;

  std::size_t line_at(std::size_t offset) const;
  /// Such as "'a.csv', line 7, column 2 ('age')".
  std::string place(std::size_t row, std::size_t position) const;
  void require_within_limits(const Record& record) const;
};

}  // namespace cda
