#include "prepare/scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"

namespace cda {
namespace {

constexpr std::size_t least_pixels = 64;
constexpr float largest_fraction = 4;  // Leaves room for noise on values in [0, 1].
constexpr float darkest_picture = 16;  // The least that the brightest of some bytes is taken to be.
constexpr float darkest_training_set = 128;

bool could_be_bytes(const ValueRange& range) {
  return range.whole && range.min >= 0 && range.max <= 255;
}

/// Throws InputError for the first value that `is_wrong`, if the rows hold one.
void refuse_cell(const Rows& rows, bool (*is_wrong)(float), std::string_view advice) {
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    const auto wrong = std::ranges::find_if(row, is_wrong);
    if (wrong == row.end()) continue;
    throw InputError(fmt::format("{} has {} at row {}, column {} (counted from 1). {}.", rows.name(),
                                 std::isnan(*wrong) ? "a gap (NaN)" : fmt::format("{}", *wrong), i + 1,
                                 wrong - row.begin() + 1, advice));
  }
}

}  // namespace

Scale scale_of(const Rows& rows, const Config& config) {
  const ValueRange range = rows.range();
  if (config.loss == Loss::by_column || config.loss == Loss::multinomial) return Scale::plain;
  if (config.loss == Loss::cross_entropy && rows.holds_bytes() && range.max > 1) return Scale::bytes;
  if (config.standardize || !(rows.image() || rows.width() >= least_pixels)) return Scale::plain;
  if (config.loss != Loss::cross_entropy && could_be_bytes(range) && range.max >= darkest_training_set)
    return Scale::bytes;
  return !range.whole && range.min >= -1 && range.max <= 2 ? Scale::fractions : Scale::plain;
}

float divisor_for(Scale scale, const Rows& rows) {
  const ValueRange range = rows.range();
  if (scale == Scale::plain) return 1;
  if (scale == Scale::fractions) {
    if (rows.image() && range.max >= darkest_picture) return 255;  // Noisy pixels are not whole numbers.
    return could_be_bytes(range) && (rows.holds_bytes() ? range.max > 1 : range.max >= darkest_picture) ? 255
                                                                                                        : 1;
  }
  if (rows.holds_bytes() || range.max >= darkest_picture || (range.whole && range.max > 1)) return 255;
  if (range.max <= largest_fraction) return 1;
  throw InputError(
      fmt::format("the model takes pixels from 0 to 255 or from 0 to 1, and {} could be either: its largest "
                  "value is {}. Clip "
                  "fractions to [0, 1], or give bytes (uint8).",
                  rows.name(), range.max));
}

Rows lined_up(const Preparation& preparation, const Rows& rows) {
  return rows.matched_to(preparation.columns).aligned_to(preparation.width, preparation.first_index);
}

Rows matched(const Preparation& preparation, const Rows& given) {
  Rows rows = lined_up(preparation, given);
  if (rows.width() != preparation.width) {
    throw InputError(
        fmt::format("{} has {} columns, but the model was trained on {}. Give rows like the training rows, "
                    "without labels.",
                    rows.name(), rows.width(), preparation.width));
  }
  return rows;
}

Rows scaled(const Preparation& preparation, const Rows& given) {
  const Rows rows = matched(preparation, given);
  require_suitable(rows, !preparation.codings.empty()    ? Loss::by_column
                         : preparation.typical_total > 0 ? Loss::multinomial
                                                         : Loss::squared);
  return rows.divided_by(divisor_for(preparation.scale, rows));
}

void require_suitable(const Rows& rows, Loss loss) {
  const ValueRange range = rows.range();
  if (range.has_gaps && loss != Loss::by_column) {
    refuse_cell(
        rows, [](float x) { return std::isnan(x); },
        "Only the table preset takes gaps: train with that, fill the gap, or drop the row");
  }
  if (range.min < 0 && loss == Loss::multinomial) {
    refuse_cell(
        rows, [](float x) { return x < 0; },
        "Counts cannot be negative: give raw counts, or use another preset");
  }
}

void require_unit_range(const Rows& rows) {
  if (rows.range().min >= 0 && rows.range().max <= 1) return;
  refuse_cell(
      rows, [](float x) { return x < 0 || x > 1; },
      "The loss cross-entropy needs values in [0, 1]: scale the values, store pixels as bytes (uint8), or "
      "use "
      "the squared loss or the auto preset");
}

}  // namespace cda
