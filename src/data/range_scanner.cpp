#include "data/range_scanner.h"

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/message.h"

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
  float min = range_.min;
  float max = range_.max;
  int has_gaps = 0;
#pragma omp simd reduction(min : min) reduction(max : max) reduction(| : has_gaps)
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    min = value < min ? value : min;
    max = value > max ? value : max;
    has_gaps |= static_cast<int>(std::isnan(value));
  }
  if (min == -INFINITY || max == INFINITY) {
    const auto infinite = std::ranges::find_if(values, [](float value) { return std::isinf(value); });
    const std::size_t i = seen_ + (infinite - values.begin());
    throw InputError(message(name_, " has infinity, or a number too large for float32, at row ",
                             i / width_ + 1, ", column ", i % width_ + 1,
                             " (counted from 1). Replace that value or drop the row."));
  }
  const auto has_fraction = [](float value) { return std::abs(value - std::trunc(value)) > 0; };
  range_ = {min, max, range_.whole && std::ranges::none_of(values, has_fraction),
            range_.has_gaps || has_gaps != 0};
  seen_ += values.size();
}

ValueRange RangeScanner::range() const {
  return range_.min <= range_.max ? range_ : ValueRange{.has_gaps = range_.has_gaps};
}

}  // namespace cda
