#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cda {

/// The finite number that `cell` spells with this decimal mark. It may have thousands separators, a currency
/// sign, a per cent sign, which divides by 100, or an accountant's brackets.
std::optional<double> read_number(std::string_view cell, char decimal_mark);

/// Whether it is a number with either decimal mark.
bool is_number(std::string_view cell);

/// Digits that are no amount: "007", or more of them than a double holds.
bool is_digit_code(std::string_view cell);

/// A column's way to write numbers.
struct NumberStyle {
  char decimal_mark = '.';
  int decimals = 0;
  std::string prefix;
  std::string suffix;
  std::string thousands_separator;

  /// The way of most `examples`.
  static NumberStyle of(std::span<const std::string> examples, char decimal_mark);
  std::string spell(double value) const;
};

/// Whether a spreadsheet would take a cell of this text for a formula.
bool could_run_as_formula(std::string_view text);

}  // namespace cda
