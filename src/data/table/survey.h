#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/table/extremes.h"
#include "data/table/grid.h"
#include "data/table/tally.h"

namespace cda {

/// The values of those cells that one way of reading accepts.
struct Reading {
  std::size_t count = 0;
  Extremes extremes;
  double last = 0;
  bool whole = true;
  bool counts_up = true;  ///< Each is one more than the last.

  void add(double value);
};

/// Two ways to read a column: with a decimal point or comma, or with the day or the month first.
struct Readings {
  Reading first;
  Reading second;
  std::size_t count = 0;                    ///< Of cells that either accepts.
  std::optional<std::size_t> doubtful_row;  ///< The first that both accept, as different values.

  /// Returns whether either way accepted the cell.
  bool add(std::optional<double> as_first, std::optional<double> as_second, std::size_t row);
  /// Positive if the column speaks for the first way, and negative if for the second.
  int lean() const { return (first.count > second.count ? 1 : 0) - (first.count < second.count ? 1 : 0); }
};

/// What one column's cells are.
struct Survey {
  std::size_t filled = 0;  ///< Cells that are no gap.
  std::size_t digit_codes = 0;
  std::size_t digit_dates = 0;  ///< Such as 20190131, which count as numbers and as dates.
  std::size_t null_dates = 0;
  Readings numbers;
  Readings dates;
  Tally words;                        ///< The cells that are neither number nor date.
  Tally gap_words;                    ///< Those that are gaps in this column.
  std::vector<std::string> examples;  ///< The first numbers and dates.

  std::size_t word_count() const { return filled + digit_dates - numbers.count - dates.count; }
  bool is_gap(std::string_view cell) const { return cell.empty() || gap_words.counts().contains(cell); }
};

std::vector<Survey> survey_columns(const Grid& grid);
/// A tally of all cells but gaps, for each of `positions`.
std::vector<Tally> tally_columns(const Grid& grid, const std::vector<Survey>& surveys,
                                 const std::vector<std::size_t>& positions);

}  // namespace cda
