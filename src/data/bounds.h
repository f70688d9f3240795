#pragma once

// A column's range without any one row's extreme. As in a census's top-coding, the few outermost values give
// way to their mean.

#include <span>
#include <vector>

#include "cda/rows.h"

namespace cda {

struct Bounds {
  float low = 0;
  float high = 0;

  /// As far again on either side. What lies beyond is wild, and counts as no more than that.
  Bounds fence() const { return {low - (high - low), high + (high - low)}; }
  float clip(float x) const { return x < low ? low : x > high ? high : x; }
};

/// From a column's few `lowest` and as many `highest` values, each in rising order.
Bounds top_coded(std::span<const float> lowest, std::span<const float> highest);

/// For each column of rows that have no gaps.
std::vector<Bounds> column_bounds(const Rows& rows);

/// Other rows, with each column clipped to its fence.
class FencedSource final : public RowSource {
 public:
  FencedSource(Rows unfenced, std::vector<Bounds> bounds);
  void read(std::size_t row, std::span<float> out) const override;

  Rows rows;
  std::vector<Bounds> fences;
};

}  // namespace cda
