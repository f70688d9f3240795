#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace cda {

/// The dozen lowest and the dozen highest distinct values of a column, and how often each occurs.
class Extremes {
 public:
  struct Entry {
    double value;
    std::size_t count;
  };

  void add(double value);
  void remove_if(const std::function<bool(double)>& is_gap);

  /// In rising order.
  const std::vector<Entry>& entries() const { return entries_; }
  /// The `rank`-th least of the values, counted from 1. It is 0 if there are none.
  double lowest(std::size_t rank) const;
  double highest(std::size_t rank) const;

 private:
  std::vector<Entry> entries_;
};

/// Whether float32 would keep fewer than three digits of what tells values apart that lie within `spread`
/// of `low`.
bool loses_digits(double low, double spread);

}  // namespace cda
