#pragma once

// Values that stand for a gap, such as -9999 and 9999-12-31.

#include <string>
#include <vector>

#include "cda/column.h"
#include "data/table/extremes.h"

namespace cda {

/// Tells whether a number, or a date's days since 1970, is one of a column's `gaps`.
class GapValues {
 public:
  explicit GapValues(const Column& column);

  /// Null if it is none, and else its spelling in the column.
  const std::string* find(double value) const;
  const std::vector<double>& values() const { return values_; }

 private:
  bool are_days_;
  std::vector<double> values_;
  std::vector<std::string> spellings_;
};

/// Takes the values of the column's `gaps` out of its extremes.
void remove_gaps(const Column& column, Extremes& extremes);

/// Moves sentinels from the extremes to the column's `gaps`: repeated, round values that lie far from all
/// others. Among the many columns of a table that is `width` wide, some round value lies far out by chance.
void add_sentinels(Column& column, Extremes& extremes, std::size_t width);

/// Says that the column's `gaps` from `first` on were found to be sentinels.
std::string sentinel_warning(const Column& column, std::size_t first = 0);

/// The usual sentinels that cannot be values of a column which went from `low` to `high` in training.
std::vector<std::string> usual_sentinels_outside(const Column& column, double low, double high);

/// Whether a spelling of a gap in `column` is a number that is only round, as 30 is and 999 is not.
bool is_merely_round(const Column& column, const std::string& gap);

}  // namespace cda
