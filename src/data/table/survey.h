#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "data/table/grid.h"
#include "data/table/words.h"

namespace cda {

/// The values of those cells that one way of reading accepts.
struct Reading {
  std::size_t count = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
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

/// How often each text occurs. Once it is full, it takes no new ones.
class Tally {
 public:
  struct Entry {
    std::string text;
    std::size_t count = 0;
  };

  void add(std::string_view text);
  /// Most frequent first, with the texts of one `matching_key` as one, in their usual spelling.
  std::vector<Entry> merged() const;
  /// Of the cells that it saw before it was full, the share that were new.
  double novelty() const;
  double mean_words() const;
  const TextMap<std::size_t>& counts() const { return counts_; }

 private:
  TextMap<std::size_t> counts_;
  std::size_t seen_ = 0;
};

/// The usual words for false and true in a tally, or `otherwise` if it has neither.
std::vector<std::string> boolean_spellings(const Tally& tally, std::vector<std::string> otherwise);

/// What one column's cells are.
struct Survey {
  std::size_t filled = 0;  ///< Cells that are no gap.
  std::size_t digit_codes = 0;
  Readings numbers;
  Readings dates;
  Tally words;                        ///< The cells that are neither number nor date.
  std::vector<std::string> examples;  ///< The first numbers and dates.

  std::size_t word_count() const { return filled - numbers.count - dates.count; }
};

std::vector<Survey> survey_columns(const Grid& grid);
/// A tally of all cells but gaps, for each of `positions`.
std::vector<Tally> tally_columns(const Grid& grid, const std::vector<std::size_t>& positions);

}  // namespace cda
