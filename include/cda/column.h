#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace cda {

enum class ColumnType { number, whole, boolean, category, date };

/// How to read 01/02/03.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first, year_first };

/// What becomes of a table's column. Only inputs are trained on.
enum class ColumnRole : std::uint8_t { input, label, identifier, free_text, empty, ignored };

/// All of a table's columns, in its own order.
struct TableLayout {
  bool has_header = true;
  std::vector<std::string> names;  ///< Distinct. A column that has none is "column_N", counted from 1.
  std::vector<ColumnRole> roles;
  std::vector<std::string> gaps;  ///< The user's own words for a gap in any column.
  bool is_array = false;          ///< The columns are an array's, so results need neither names nor a header.
};

/// A category that the model doesn't have. It is a gap to the network, and its sign tells it from one.
constexpr float unknown_category = -std::numeric_limits<float>::quiet_NaN();

/// How the cells of a table's column become the numbers in its rows. A gap is NaN.
struct Column {
  std::string name;
  ColumnType type = ColumnType::number;
  std::vector<std::string> categories;  ///< For a boolean or a category: the value is an index into these.
  double origin = 0;  ///< Taken off a number, or a date's days since 1970, so that float32 keeps its digits.
  bool folded = false;   ///< The last category stands for all rare and unknown ones, and is no cell's text.
  bool ordered = false;  ///< The categories rise in the order that a data frame declared.
  std::vector<std::string> gaps;  ///< More spellings of a gap: declared ones, and sentinels such as -9999.

  // How training's table spelt it, for a later one that is too short to show its own way.
  char decimal_mark = '.';
  int decimals = 0;
  DateOrder date_order = DateOrder::unknown;

  /// The table that it comes from, shared by all of its columns, which are that table's inputs in order.
  std::shared_ptr<const TableLayout> layout;

  bool is_categorical() const { return type == ColumnType::boolean || type == ColumnType::category; }
  /// Less the one that stands for the rare ones.
  std::span<const std::string> named_categories() const {
    return std::span(categories).first(categories.size() - (folded ? 1 : 0));
  }
  bool is_unknown(float value) const { return is_categorical() && std::isnan(value) && std::signbit(value); }
  /// Whether a value means the same in both.
  bool operator==(const Column& other) const {
    return name == other.name && type == other.type && categories == other.categories &&
           origin == other.origin && folded == other.folded && gaps == other.gaps;
  }
};

/// Whether rows of these columns say what they mean as bare numbers: no categories, dates or origins.
bool are_plain_numbers(const std::vector<Column>& columns);
/// Whether they are numbers, with or without origins, so that an array of float64 can hold their rows.
bool are_numbers(const std::vector<Column>& columns);

}  // namespace cda
