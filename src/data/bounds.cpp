#include "data/bounds.h"

#include <algorithm>
#include <cmath>

#include "data/privacy.h"

#include "data/computed.h"

namespace cda {

Bounds top_coded(std::span<const float> lowest, std::span<const float> highest) {
  const Bounds fence = Bounds{lowest.back(), highest.front()}.fence();
  const auto mean_of = [&](std::span<const float> values) {
    double sum = 0;
    for (const float x : values) sum += fence.clip(x);
    return static_cast<float>(sum / static_cast<double>(values.size()));
  };
  return {mean_of(lowest), mean_of(highest)};
}

std::vector<Bounds> column_bounds(const Rows& rows) {
  const std::size_t count = least_group(rows.count());
  const std::size_t width = rows.width();
  Matrix lowest(count, width, INFINITY);  // The outermost first.
  Matrix highest(count, width, -INFINITY);
  std::vector<float> low(width);
  std::vector<float> high(width);
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, low);
    high = low;
    for (std::size_t k = 0; k < count; ++k) {
      for (std::size_t j = 0; j < width; ++j) {
        const float least = lowest(k, j);
        const float greatest = highest(k, j);
        lowest(k, j) = std::min(least, low[j]);
        low[j] = std::max(least, low[j]);
        highest(k, j) = std::max(greatest, high[j]);
        high[j] = std::min(greatest, high[j]);
      }
    }
  }
  std::vector<Bounds> bounds;
  low.resize(count);
  high.resize(count);
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t k = 0; k < count; ++k) {
      low[k] = lowest(k, j);
      high[count - 1 - k] = highest(k, j);
    }
    bounds.push_back(top_coded(low, high));
  }
  return bounds;
}

FencedSource::FencedSource(Rows unfenced, std::vector<Bounds> bounds)
    : rows(std::move(unfenced)), fences(std::move(bounds)) {
  facts_ = facts_like(rows, rows.width());
}

void FencedSource::read(std::size_t row, std::span<float> out) const {
  rows.read(row, out);
  for (std::size_t j = 0; j < out.size(); ++j) out[j] = fences[j].clip(out[j]);
}

}  // namespace cda
