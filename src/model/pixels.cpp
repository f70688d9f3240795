#include <algorithm>
#include <cmath>

#include "model/config.h"

namespace cda {
namespace {

/// The mean step between sampled rows, for each column that varies.
std::vector<double> column_variations(const Rows& rows) {
  const std::size_t count = std::min<std::size_t>(rows.count(), 200);
  std::vector<float> row(rows.width());
  std::vector<float> previous(rows.width());
  std::vector<double> variations(rows.width());
  for (std::size_t i = 0; i < count; ++i, row.swap(previous)) {
    rows.read(i * rows.count() / count, row);
    for (std::size_t j = 0; i > 0 && j < row.size(); ++j)
      variations[j] += std::abs(static_cast<double>(row[j]) - previous[j]);
  }
  std::erase(variations, 0);
  return variations;
}

}  // namespace

bool looks_like_pixels(const Rows& rows) {
  const ValueRange range = rows.range();
  if (!rows.image() && (range.min < 0 || range.max > (range.whole ? 255 : 1))) return false;
  std::vector<double> variations = column_variations(rows);
  std::ranges::sort(variations);
  return variations.empty() || variations.back() <= 30 * variations[variations.size() / 2];
}

}  // namespace cda
