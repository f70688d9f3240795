#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cda/column.h"

namespace cda {

/// A date, a time of day or both, as written. Which part is the day may be open.
struct WrittenDate {
  /// A run of digits or letters in the cell. It is absent if its size is 0.
  struct Part {
    int value = 0;
    std::uint8_t start = 0;
    std::uint8_t size = 0;
    bool is_name = false;
  };

  std::array<Part, 3> date;  ///< In the order of writing.
  Part hour, minute, second, half_of_day;
  double fraction = 0;  ///< Of a second.
  int minutes_east = 0;
  DateOrder order = DateOrder::unknown;  ///< Where the spelling leaves no doubt.

  static std::optional<WrittenDate> read(std::string_view cell);
  /// Days since 1970 in UTC, if there is such a date. `assumed` serves where the order is open.
  std::optional<double> days(DateOrder assumed) const;
};

/// What databases put for a date that they lack: 0, 0000-00-00 or 99999999.
bool is_null_date(std::string_view cell);

/// A column's way to write dates.
class DateStyle {
 public:
  /// The way of `examples`, or ISO 8601 if none is a date.
  DateStyle(std::span<const std::string> examples, DateOrder order);
  static DateStyle iso(bool with_time) {
    return {std::array<std::string, 1>{with_time ? "1970-01-01 00:00:00" : "1970-01-01"},
            DateOrder::year_first};
  }
  std::string spell(double days) const;

 private:
  std::string example_ = "1970-01-01";
  WrittenDate parts_;
  DateOrder order_;
  bool pads_date_ = true;
  bool pads_hour_ = true;
  bool shortens_month_ = true;
};

}  // namespace cda
