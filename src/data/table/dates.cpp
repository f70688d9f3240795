#include "data/table/dates.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>
#include <vector>

#include "core/text.h"
#include "data/table/words.h"

namespace cda {
namespace {

using Part = WrittenDate::Part;

constexpr std::array<std::string_view, 12> month_names{"January",   "February", "March",    "April",
                                                       "May",       "June",     "July",     "August",
                                                       "September", "October",  "November", "December"};
constexpr std::size_t max_date_size = 48;
constexpr int seconds_a_day = 86'400;
constexpr int first_short_year = 69;  // As POSIX has it: 69 is 1969, and 68 is 2068.

/// From 1, or 0 if `word` is no month's name, nor its first three or more letters.
int month_number(std::string_view word) {
  if (word.size() < 3) return 0;
  const std::string start = lower_case(word);
  for (int i = 0; i < 12; ++i) {
    if (start[0] == month_names[i][0] + 'a' - 'A' && month_names[i].substr(1).starts_with(start.substr(1)))
      return i + 1;
  }
  return 0;
}

class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : text_(text) {}

  std::optional<WrittenDate> scan() {
    if (text_.find_first_not_of("0123456789") >= 8 && text_.size() >= 8) return scan_digits_alone();
    const bool is_time = text_.substr(0, 3).find(':') != text_.npos;
    if (!is_time && !scan_date()) return std::nullopt;
    if (!is_time && at_end()) return result_;
    while (!is_time && take("T, ") != 0) continue;
    return scan_time() && scan_zone() && at_end() ? std::optional(result_) : std::nullopt;
  }

 private:
  bool at_end() const { return at_ == text_.size(); }

  /// Passes and returns the next letter if it is one of `choices`.
  char take(std::string_view choices) {
    return !at_end() && choices.find(text_[at_]) != choices.npos ? text_[at_++] : '\0';
  }

  Part run(bool (*belongs)(char), std::size_t max_size) {
    Part part{.start = static_cast<std::uint8_t>(at_)};
    for (; !at_end() && part.size < max_size && belongs(text_[at_]); ++at_) ++part.size;
    return part;
  }

  std::string_view text_of(const Part& part) const { return text_.substr(part.start, part.size); }

  Part digits(std::size_t max_size) {
    Part part = run(is_digit, max_size);
    for (const char digit : text_of(part)) part.value = 10 * part.value + digit - '0';
    return part;
  }

  Part number_or_month() {
    if (const Part number = digits(4); number.size > 0) return number;
    Part name = run(is_letter, max_date_size);
    name.value = month_number(text_of(name));
    name.is_name = true;
    return name.value > 0 ? name : Part{};
  }

  char separator() {
    const char first = take("-/., ");
    if (first == '.' || first == ',') take(" ");
    return first;
  }

  bool scan_date() {
    auto& [a, b, c] = result_.date;
    a = number_or_month();
    const char first = separator();
    if (a.size == 0 || first == 0) return false;
    b = number_or_month();
    if (b.size == 0) return false;
    if (at_end()) return scan_month_alone(first);
    const char second = separator();
    c = digits(4);
    const bool has_name = a.is_name || b.is_name;
    if (second == 0 || (a.is_name && b.is_name)) return false;
    if (!has_name && (first != second || first == ' ' || first == ',')) return false;
    if (a.is_name) {
      result_.order = DateOrder::month_first;
    } else if (a.size == 4) {
      result_.order = DateOrder::year_first;
      return c.size == 1 || c.size == 2;
    } else if (b.is_name || (first == '.' && c.size == 4 && b.value <= 12)) {
      result_.order = DateOrder::day_first;
    }
    return c.size == 2 || c.size == 4;
  }

  /// ISO 8601's basic form: 20190131, 20190131T1800 or 20190131180000. Rarer years are likelier no years.
  std::optional<WrittenDate> scan_digits_alone() {
    if (text_.ends_with(".0")) text_.remove_suffix(2);
    result_.date = {digits(4), digits(2), digits(2)};
    result_.order = DateOrder::year_first;
    const int year = result_.date[0].value;
    if ((year < 1800 || year >= 2200) && !text_.starts_with("99991231")) return std::nullopt;
    if (at_end()) return result_;
    take("T ");
    if (text_.find(':') != text_.npos) {
      if (!scan_time()) return std::nullopt;
    } else {
      result_.hour = digits(2);
      result_.minute = digits(2);
      result_.second = digits(2);
      take("Z");
      if (result_.second.size == 1 || !is_time_of_day()) return std::nullopt;
    }
    return scan_zone() && at_end() ? std::optional(result_) : std::nullopt;
  }

  bool is_time_of_day() const {
    return result_.minute.size == 2 && result_.hour.value < 24 && result_.minute.value < 60 &&
           result_.second.value <= 60;
  }

  /// "2024-03" or "March 2024".
  bool scan_month_alone(char separator) {
    auto& [a, b, c] = result_.date;
    if (a.is_name && !b.is_name && b.size == 4) {
      std::swap(b, c);
      result_.order = DateOrder::month_first;
      return true;
    }
    result_.order = DateOrder::year_first;
    return !a.is_name && a.size == 4 && b.size == 2 && separator == '-';
  }

  bool scan_time() {
    result_.hour = digits(2);
    if (result_.hour.size == 0 || take(":") == 0) return false;
    result_.minute = digits(2);
    if (take(":") != 0) result_.second = digits(2);
    if (result_.second.size > 0 && take(".,") != 0) {
      const Part decimals = digits(9);
      result_.fraction = decimals.value / std::pow(10, decimals.size);
    }
    take(" ");
    const Part word = run(is_letter, 3);
    const std::string name = lower_case(text_of(word));
    if (name == "am" || name == "pm") {
      result_.half_of_day = word;
      result_.half_of_day.value = name == "pm" ? 1 : 0;
    } else if (!name.empty() && name != "z" && name != "utc" && name != "gmt") {
      return false;
    }
    return is_time_of_day();
  }

  bool scan_zone() {
    const char sign = take("+-");
    if (sign == 0) return true;
    const Part hours = digits(2);
    take(":");
    result_.minutes_east = (sign == '-' ? -1 : 1) * (60 * hours.value + digits(2).value);
    return hours.size == 2 && result_.date[0].size > 0;  // Without a date, it is a span: 09:00-17:00.
  }

  std::string_view text_;
  std::size_t at_ = 0;
  WrittenDate result_;
};

struct Calendar {
  Part year, month, day;
};

Calendar calendar_of(const WrittenDate& written, DateOrder assumed) {
  const auto& [a, b, c] = written.date;
  const DateOrder order = written.order == DateOrder::unknown ? assumed : written.order;
  if (order == DateOrder::year_first) return {a, b, c};
  return order == DateOrder::month_first ? Calendar{c, a, b} : Calendar{c, b, a};
}

}  // namespace

std::optional<WrittenDate> WrittenDate::read(std::string_view cell) {
  if (cell.size() < 4 || cell.size() > max_date_size) return std::nullopt;
  if (!is_digit(cell[0]) && !is_digit(cell.back()) && cell.find(':') == cell.npos) return std::nullopt;
  return DateScanner(cell).scan();
}

std::optional<double> WrittenDate::days(DateOrder assumed) const {
  const int hours = half_of_day.size > 0 ? hour.value % 12 + 12 * half_of_day.value : hour.value;
  const double time =
      ((hours * 60 + minute.value - minutes_east) * 60 + second.value + fraction) / seconds_a_day;
  if (date[0].size == 0) return time;
  const auto [year, month, day] = calendar_of(*this, assumed);
  if (month.value > 12 || day.value > 31) return std::nullopt;
  const int century = year.size > 2 ? 0 : year.value < first_short_year ? 2000 : 1900;
  const auto civil = std::chrono::year(century + year.value) / month.value / (day.size > 0 ? day.value : 1);
  if (!civil.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(civil).time_since_epoch().count()) + time;
}

bool is_null_date(std::string_view cell) {
  return cell.find_first_not_of("0-/.: ") == cell.npos ? cell.starts_with('0') && cell.find(':') > 2
                                                       : cell == "99999999" || cell == "99999999.0";
}

DateStyle::DateStyle(std::span<const std::string> examples, DateOrder order) : order_(order) {
  bool found = false;
  for (const std::string& example : examples) {
    const auto written = WrittenDate::read(example);
    if (!written) continue;
    if (!std::exchange(found, true)) example_ = example;
    const auto [year, month, day] = calendar_of(*written, order);
    if (month.size == 1 || day.size == 1) pads_date_ = false;
    if (written->hour.size == 1) pads_hour_ = false;
    if (month.size > 4) shortens_month_ = false;
  }
  parts_ = WrittenDate::read(example_).value_or(WrittenDate{});
}

std::string DateStyle::spell(double days) const {
  constexpr double last_day = 2'932'896;  // Of the year 9999.
  constexpr double first_day = -719'162;
  const int step = parts_.second.size > 0 ? 1 : parts_.hour.size > 0 ? 60 : seconds_a_day;
  const double local = std::clamp(days, first_day, last_day) * seconds_a_day + 60 * parts_.minutes_east;
  const std::chrono::sys_seconds moment{std::chrono::seconds(std::llround(local / step) * step)};
  const auto midnight = std::chrono::floor<std::chrono::days>(moment);
  const std::chrono::year_month_day civil(midnight);
  const auto seconds = static_cast<int>((moment - midnight).count());
  const int hours = seconds / 3600;

  std::vector<std::pair<Part, std::string>> changes;
  const auto put = [&](const Part& part, auto value, bool padded) {
    changes.emplace_back(part, fmt::format("{:0{}}", value, padded ? std::max<int>(2, part.size) : 1));
  };
  const auto [year, month, day] = calendar_of(parts_, order_);
  put(year, static_cast<int>(civil.year()) % (year.size > 2 ? 10'000 : 100), true);
  put(day, static_cast<unsigned>(civil.day()), pads_date_);
  if (const auto number = static_cast<unsigned>(civil.month()); month.is_name) {
    changes.emplace_back(month, month_names[number - 1].substr(0, shortens_month_ ? 3 : max_date_size));
  } else {
    put(month, number, pads_date_);
  }
  put(parts_.hour, parts_.half_of_day.size > 0 ? (hours + 11) % 12 + 1 : hours, pads_hour_);
  put(parts_.minute, seconds / 60 % 60, true);
  put(parts_.second, seconds % 60, true);
  const std::string half = hours < 12 ? "AM" : "PM";
  changes.emplace_back(parts_.half_of_day,
                       example_[parts_.half_of_day.start] >= 'a' ? lower_case(half) : half);

  std::ranges::sort(changes, std::greater(), [](const auto& change) { return change.first.start; });
  std::string text = example_;
  for (const auto& [part, replacement] : changes) {
    if (part.size > 0) text.replace(part.start, part.size, replacement);
  }
  return text;
}

}  // namespace cda
