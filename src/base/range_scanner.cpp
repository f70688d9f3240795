#include "base/range_scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"

namespace cda {

void RangeScanner::add(std::span<const std::uint8_t> values) {
  if (values.empty()) return;
  std::uint8_t min = values[0];
  std::uint8_t max = values[0];
  for (const std::uint8_t value : values) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  range_.min = std::min<float>(range_.min, min);
  range_.max = std::max<float>(range_.max, max);
}

void RangeScanner::add(std::span<const float> values) {
  ValueRange range = range_;
  for (const float& value : values) {
    if (std::isinf(value)) {
      const std::size_t i = seen_ + (&value - values.data());
      throw InputError(
          fmt::format("{} has infinity, or a number too large for float32, at row {}, column {} (counted "
                      "from 1). Replace that "
                      "value or drop the row.",
                      name_, i / width_ + 1, i % width_ + 1));
    }
    if (std::isnan(value)) {
      range.has_gaps = true;
    } else {
      range = {std::min(range.min, value), std::max(range.max, value),
               range.whole && value == std::trunc(value), range.has_gaps};
    }
  }
  range_ = range;
  seen_ += values.size();
}

ValueRange RangeScanner::range() const {
  return range_.min <= range_.max ? range_ : ValueRange{.has_gaps = range_.has_gaps};
}

}  // namespace cda
