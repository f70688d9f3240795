#include "modality/checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"

namespace cda {
namespace {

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

Conformed input_of(const Model& model, const Rows& rows, const Context& context) {
  Conformed input = conform(model.schema, rows, context);
  require_suitable(input.given, model.layers.front().config.loss);
  return input;
}

void require_whole_counts(const Rows& rows) {
  if (rows.range().whole) return;
  refuse_cell(
      rows, [](float x) { return std::abs(x - std::trunc(x)) > 0; },
      "The model takes raw counts, which are whole numbers: give them without normalising or logarithms");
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
