#include "data/pixels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cda/error.h"

namespace cda {
namespace {

constexpr float room_for_noise = 4;  // Times white.
constexpr float least_bright_byte = 16;

/// What one row of floats says of its own units.
enum class Units { any, fractions, levels, unclear, too_large };

Units units_of(std::span<const float> row, const Schema& schema) {
  float greatest = 0;
  std::size_t bright = 0;
  std::size_t too_bright = 0;
  bool whole = true;
  for (const float x : row) {
    greatest = x > greatest ? x : greatest;
    bright += x >= least_bright_byte ? 1 : 0;
    too_bright += x > room_for_noise * std::max(schema.white, byte_white) ? 1 : 0;
    whole = whole && !(std::abs(x - std::trunc(x)) > 0);
  }
  // A few hot pixels say nothing.
  const std::size_t enough = std::max<std::size_t>(2, row.size() / 50);
  if (!schema.image && schema.scale == Scale::fractions && !(whole && greatest <= byte_white))
    return Units::fractions;
  if (whole && too_bright >= enough) return Units::too_large;
  if (bright >= enough || (whole && greatest > 1)) return Units::levels;
  if (whole && greatest == 0) return Units::any;
  return greatest <= room_for_noise || schema.scale == Scale::fractions ? Units::fractions : Units::unclear;
}

float white_of_floats(const Schema& schema, const Rows& rows) {
  const ValueRange range = rows.range();
  if (range.max <= 1 && (range.max > 0 || !range.whole)) return 1;
  std::array<std::optional<std::size_t>, 5> first_row_with;
  const auto first_with = [&](Units units) -> auto& {
    return first_row_with[static_cast<std::size_t>(units)];
  };
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < rows.count(); ++i) {
    rows.read(i, row);
    if (auto& first = first_with(units_of(row, schema)); !first) first = i + 1;
  }
  const auto refuse = [&](const std::string& finding) {
    throw InputError(
        fmt::format("the model takes pixels from 0 to {} or from 0 to 1, and {}. Clip fractions "
                    "to [0, 1], or give bytes (uint8).",
                    std::max(schema.white, byte_white), finding));
  };
  const auto fractions = first_with(Units::fractions);
  const auto levels = first_with(Units::levels);
  if (const auto large = first_with(Units::too_large))
    refuse(fmt::format("row {} of {} lies far above that", *large, rows.name()));
  if (fractions && levels)
    refuse(fmt::format("{} has both: see rows {} and {}", rows.name(), *levels, *fractions));
  if (const auto unclear = first_with(Units::unclear); unclear && !levels)
    refuse(fmt::format("row {} of {} could be either", *unclear, rows.name()));
  return fractions ? 1 : levels ? std::max(schema.white, byte_white) : schema.white;
}

}  // namespace

float pixel_divisor(const Schema& schema, const Rows& rows) {
  if (schema.white == 0) return 1;
  const bool is_plain = schema.scale == Scale::plain;
  float white = schema.white;
  if (rows.divisor() == 1 && (rows.white() || rows.holds_bytes())) {
    white = rows.white().value_or(byte_white);
  } else if (!is_plain) {
    white = white_of_floats(schema, rows);
  }
  return is_plain ? white / schema.white : white;
}

}  // namespace cda
