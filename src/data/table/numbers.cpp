#include "data/table/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/text.h"
#include "data/table/words.h"

namespace cda {
namespace {

constexpr std::array<std::string_view, 5> currencies{"$", "€", "£", "¥", "₹"};
constexpr std::array<std::string_view, 3> spaces{" ", no_break_space, "\u202F"};
constexpr std::array<std::string_view, 7> thousands_separators{",",     ".", "'", "’", " ", no_break_space,
                                                               "\u202F"};
constexpr std::array<std::string_view, 2> minus_signs{"-", "\u2212"};
constexpr std::array<std::string_view, 1> per_cent{"%"};
constexpr std::size_t digits_of_double = 15;
constexpr int digits_of_float = 7;

using Choices = std::span<const std::string_view>;

/// Takes the first of `choices` that `text` starts with off it.
std::string_view take_front(std::string_view& text, Choices choices) {
  for (const std::string_view choice : choices) {
    if (!text.starts_with(choice)) continue;
    text.remove_prefix(choice.size());
    return choice;
  }
  return {};
}

std::string_view take_back(std::string_view& text, Choices choices) {
  for (const std::string_view choice : choices) {
    if (!text.ends_with(choice)) continue;
    text.remove_suffix(choice.size());
    return choice;
  }
  return {};
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

/// Takes the sign and the units off `text`, and notes the units in `style`. Returns whether it is negative.
bool take_trimmings(std::string_view& text, NumberStyle& style) {
  const bool in_brackets = text.starts_with('(') && text.ends_with(')');
  if (in_brackets) text = text.substr(1, text.size() - 2);
  bool negative = in_brackets || !take_front(text, minus_signs).empty();
  if (!negative && text.starts_with('+')) text.remove_prefix(1);
  style.prefix += take_front(text, currencies);
  if (!style.prefix.empty()) style.prefix += take_front(text, spaces);
  style.suffix += take_back(text, per_cent);
  if (style.suffix.empty()) style.suffix += take_back(text, currencies);
  if (!style.suffix.empty()) style.suffix = std::string(take_back(text, spaces)).append(style.suffix);
  return negative || !take_front(text, minus_signs).empty() || !take_back(text, minus_signs).empty();
}

/// Takes the digits before the decimal mark off `text`. Groups have three, or in India two but for the last.
std::optional<std::string> take_whole_part(std::string_view& text, NumberStyle& style) {
  std::string digits(take_digits(text));
  const bool may_be_grouped = !digits.empty() && digits.size() <= 3 && digits[0] != '0';
  std::size_t group = 3;
  while (!text.starts_with(style.decimal_mark)) {
    const std::string_view separator = take_front(text, thousands_separators);
    if (separator.empty()) break;
    if (style.thousands_separator.empty()) style.thousands_separator += separator;
    const std::string_view more = take_digits(text);
    group = more.size();
    if (!may_be_grouped || separator != style.thousands_separator) return std::nullopt;
    if (group != 3 && (group != 2 || separator != ",")) return std::nullopt;
    digits += more;
  }
  return group == 3 ? std::optional(digits) : std::nullopt;
}

/// Fills in the `style` of this one cell, given its decimal mark.
std::optional<double> read_styled(std::string_view text, NumberStyle& style) {
  const bool negative = take_trimmings(text, style);
  auto plain = take_whole_part(text, style);
  if (!plain) return std::nullopt;
  if (text.starts_with(style.decimal_mark)) {
    text.remove_prefix(1);
    const std::string_view fraction = take_digits(text);
    style.decimals = static_cast<int>(fraction.size());
    plain->append(".").append(fraction);
  }
  if (!text.empty()) {
    if (text[0] != 'e' && text[0] != 'E') return std::nullopt;
    const int exponent =
        parse_number<short>(text.substr(text.substr(1).starts_with('+') ? 2 : 1)).value_or(0);
    style.decimals = std::max(0, style.decimals - exponent);
    plain->append(text);
  }
  const auto value = parse_number<double>(*plain);
  if (!value) return std::nullopt;
  return (negative ? -*value : *value) / (style.suffix.ends_with('%') ? 100 : 1);
}

}  // namespace

std::optional<double> read_number(std::string_view cell, char decimal_mark) {
  if (cell.empty() || is_letter(cell[0])) return std::nullopt;
  const std::size_t point = decimal_mark == '.' ? cell.npos : cell.find('.');
  if (point == cell.npos) {
    if (const auto plain = parse_number<double>(cell)) return std::isfinite(*plain) ? plain : std::nullopt;
  } else if (point + 3 >= cell.size() || (point + 4 < cell.size() && is_digit(cell[point + 4]))) {
    return std::nullopt;  // A quick way out, as no group of three follows the point.
  }
  NumberStyle style{.decimal_mark = decimal_mark};
  return read_styled(cell, style);
}

bool is_number(std::string_view cell) {
  return read_number(cell, '.') || read_number(cell, ',');
}

bool is_digit_code(std::string_view cell) {
  if (cell.starts_with("+0")) cell.remove_prefix(1);
  const std::string_view whole = cell.substr(0, cell.find('.'));  // Codes such as 038.9 have parts.
  const bool is_padded = whole.size() >= 2 && whole[0] == '0';
  return (is_padded || (cell.size() > digits_of_double + 1 && whole == cell)) &&
         std::ranges::all_of(whole, is_digit);
}

NumberStyle NumberStyle::of(std::span<const std::string> examples, char decimal_mark) {
  std::vector<NumberStyle> styles;
  std::string separator;
  for (const std::string& example : examples) {
    NumberStyle style{.decimal_mark = decimal_mark};
    if (!read_styled(example, style)) continue;
    if (separator.empty()) separator = style.thousands_separator;
    styles.push_back(std::move(style));
  }
  if (styles.empty()) return {.decimal_mark = decimal_mark};
  // Near the most decimals, since many programs drop zeros from the end.
  std::ranges::stable_sort(styles, {}, &NumberStyle::decimals);
  NumberStyle usual = styles[styles.size() * 9 / 10];
  usual.thousands_separator = separator;
  return usual;
}

std::string NumberStyle::spell(double value) const {
  const double size = std::abs(value) * (suffix.ends_with('%') ? 100 : 1);
  // Long decimals would only show the rounding of float32.
  const int meaningful = size > 0 ? digits_of_float - 1 - static_cast<int>(std::floor(std::log10(size))) : 0;
  std::string digits =
      fmt::format("{:.{}f}", size, std::min(decimals, std::max(meaningful, digits_of_float + 1)));
  const bool negative = value < 0 && digits.find_first_of("123456789") != digits.npos;
  const std::size_t point = std::min(digits.find('.'), digits.size());
  if (point < digits.size()) digits[point] = decimal_mark;
  for (std::size_t end = point; end > 3; end -= 3) digits.insert(end - 3, thousands_separator);
  return fmt::format("{}{}{}{}", negative ? "-" : "", prefix, digits, suffix);
}

bool could_run_as_formula(std::string_view text) {
  if (text.find_first_of("\t\r") == 0) return true;
  return trimmed(text).find_first_of("=+-@") == 0 && !is_number(text);  // Such as the class -1.
}

}  // namespace cda
