#include "data/table/sentinels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <span>

#include "data/table/dates.h"
#include "data/table/numbers.h"
#include "data/table/words.h"

namespace cda {
namespace {

using Entries = std::span<const Extremes::Entry>;

constexpr std::size_t most_on_a_side = 3;  // As in 997, 998 and 999.
constexpr std::size_t outer_values = 8;
constexpr std::size_t many_columns = 64;
constexpr double far_in_spans = 10;

/// How much a value looks like a sentinel by itself.
enum class Look { ordinary, round, conventional, impossible };

/// The shortest spelling, even if the number has passed through float32.
std::string shortest_spelling(double value) {
  const auto single = static_cast<float>(value);
  return single == value && value != std::floor(value) ? fmt::to_string(single) : fmt::to_string(value);
}

Look look_of_number(double value) {
  constexpr std::array<double, 9> limits{-2147483648, -32768, -32767,     -32766,    255,
                                         32767,       65535,  2147483647, 4294967295};
  std::string digits = shortest_spelling(std::abs(value));
  digits.resize(std::min(digits.find('e'), digits.size()));
  std::erase(digits, '.');
  digits.resize(digits.find_last_not_of('0') + 1);
  if (std::abs(value) < 1) return Look::ordinary;
  const bool are_nines = digits.find_first_not_of('9') == digits.npos ||
                         (digits.size() > 2 && digits.find_first_not_of('9') == digits.size() - 1);
  const bool repeats = digits.size() > 2 && digits.find_first_not_of(digits[0]) == digits.npos;
  const bool is_conventional =
      ((are_nines || repeats) && digits.size() > 1 && (value >= 99 || value <= -9)) || value == -9 ||
      value == -999.25 || std::ranges::count(limits, value) > 0;
  if (is_conventional) return Look::conventional;
  return digits.size() == 1 || value == 97 || value == 98 ? Look::round : Look::ordinary;
}

Look look_of_date(double days) {
  using namespace std::chrono;
  const year_month_day date{sys_days(std::chrono::days(static_cast<int>(std::clamp(days, -1e6, 3e6))))};
  if (date.year() <= year(1) || date.year() >= year(9000)) return Look::impossible;
  const month_day day = date.month() / date.day();
  // The others are the ends of pandas' range, of 32-bit Unix time and of SQL's smalldatetime.
  const bool is_round = day == January / 1 || day >= December / 30 || date == 2262y / April / 11 ||
                        date == 1677y / September / 21 || date == 2038y / January / 19 ||
                        date == 2079y / June / 6;
  return is_round ? Look::round : Look::ordinary;
}

class SentinelFinder {
 public:
  SentinelFinder(const Column& column, std::size_t width)
      : are_dates_(column.type == ColumnType::date), is_wide_(width >= many_columns) {}

  /// Whether the `suspects`, which lie on one side of the `others`, are sentinels.
  bool are_sentinels(Entries suspects, Entries others) const {
    if (suspects.empty()) return true;
    Look least = Look::impossible;
    std::size_t count = 0;
    for (const auto& suspect : suspects) {
      least = std::min(least, are_dates_ ? look_of_date(suspect.value) : look_of_number(suspect.value));
      count += suspect.count;
    }
    if (least == Look::impossible) return true;
    if (least == Look::ordinary || count < 2) return false;
    const bool are_low = suspects[0].value < others[0].value;
    const double nearest = are_low ? suspects.back().value : suspects.front().value;
    if (others.size() < 2) return least == Look::conventional && nearest <= -99 && others[0].value >= 0;
    if (least == Look::conventional && nearest < 0 && others[0].value >= 0) return true;
    if (least == Look::conventional && nearest >= 99'999 &&
        nearest > 2 * others.back().value - others[0].value)
      return !is_wide_;
    std::size_t others_count = 0;
    for (const auto& other : others) others_count += other.count;
    if (others.size() < outer_values && 4 * count > others_count)
      return false;                                                          // As the dearest of four prices.
    if (least == Look::round && others.size() < outer_values) return false;  // As among doses of 1, 2 and 50.
    if (is_wide_ && !are_dates_ && nearest > 0 && (least == Look::round || nearest < 999)) return false;
    return lies_far(nearest, others, are_low);
  }

 private:
  /// A long tail's values lie far apart, so the distance is held against the span of the outer ones too.
  bool lies_far(double value, Entries others, bool is_low) const {
    const std::size_t count = std::min(outer_values, others.size());
    const Entries outer = is_low ? others.first(count) : others.last(count);
    const double distance = is_low ? others.front().value - value : value - others.back().value;
    if (are_dates_ && distance < 365) return false;
    return distance > others.back().value - others.front().value &&
           distance > far_in_spans * (outer.back().value - outer.front().value);
  }

  bool are_dates_;
  bool is_wide_;
};

std::string spelling_in(const Column& column, double value) {
  if (column.type == ColumnType::date) return DateStyle::iso(false).spell(std::floor(value));
  std::string text = shortest_spelling(value);
  std::ranges::replace(text, '.', column.decimal_mark);
  return text;
}

std::optional<double> value_in(const Column& column, const std::string& text) {
  if (column.type == ColumnType::date) {
    const auto date = WrittenDate::read(text);
    const auto days = date && date->date[0].size > 0 ? date->days(column.date_order) : std::nullopt;
    return days ? std::optional(std::floor(*days)) : std::nullopt;
  }
  const auto number = read_number(text, column.decimal_mark);
  return number ? number : read_number(text, column.decimal_mark == '.' ? ',' : '.');
}

}  // namespace

GapValues::GapValues(const Column& column) : are_days_(column.type == ColumnType::date) {
  for (const std::string& text : column.gaps) {
    const auto value = value_in(column, text);
    if (!value) continue;
    values_.push_back(*value);
    spellings_.push_back(text);
  }
}

const std::string* GapValues::find(double value) const {
  if (are_days_) value = std::floor(value);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (value == values_[i] || value == static_cast<float>(values_[i])) return &spellings_[i];
  }
  return nullptr;
}

void remove_gaps(const Column& column, Extremes& extremes) {
  extremes.remove_if([gaps = GapValues(column)](double value) { return gaps.find(value) != nullptr; });
}

void add_sentinels(Column& column, Extremes& extremes, std::size_t width) {
  const SentinelFinder finder(column, width);
  const Entries all = extremes.entries();
  std::vector<std::string> found;
  for (std::size_t low = 0; low <= most_on_a_side; ++low) {
    for (std::size_t high = 0; high <= most_on_a_side && low + high < all.size(); ++high) {
      const Entries others = all.subspan(low, all.size() - low - high);
      if (low + high <= found.size() || !finder.are_sentinels(all.first(low), others) ||
          !finder.are_sentinels(all.last(high), others))
        continue;
      found.clear();
      for (const Entries side : {all.first(low), all.last(high)}) {
        for (const auto& entry : side) found.push_back(spelling_in(column, entry.value));
      }
    }
  }
  column.gaps.insert(column.gaps.end(), found.begin(), found.end());
  remove_gaps(column, extremes);
}

std::string sentinel_warning(const Column& column, std::size_t first) {
  return fmt::format("{} in {} is taken for a gap, as it lies far from all other values.",
                     fmt::join(std::span(column.gaps).subspan(first), " or "), excerpt(column.name));
}

std::vector<std::string> usual_sentinels_outside(const Column& column, double low, double high) {
  if (column.type == ColumnType::date) return {"0001-01-01", "9999-01-01", "9999-09-09", "9999-12-31"};
  std::vector<std::string> found;
  const double margin = far_in_spans * std::max(high - low, 1.0);
  for (const double size : {99.0,    99.9,     99.99,     888.0,      999.0,       999.25,  999.9,   999.99,
                            8888.0,  9998.0,   9999.0,    9999.9,     9999.99,     32767.0, 32768.0, 65535.0,
                            99999.0, 999999.0, 9999999.0, 99999999.0, 999999999.0, 1e20}) {
    if (low >= 0 || -size < low - margin) found.push_back(spelling_in(column, -size));
    if (size >= 999 && size > high + margin) found.push_back(spelling_in(column, size));
  }
  return found;
}

bool is_merely_round(const Column& column, const std::string& gap) {
  const auto value =
      column.is_categorical() || column.type == ColumnType::date ? std::nullopt : value_in(column, gap);
  return value && std::abs(*value) > 1 && look_of_number(*value) == Look::round;
}

}  // namespace cda
