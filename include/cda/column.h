#pragma once

#include <string>
#include <vector>

namespace cda {

enum class ColumnType { number, whole, boolean, category, date };

/// How the cells of a table's column become the numbers in its rows. A gap, or an unknown category, is NaN.
struct Column {
  std::string name;
  ColumnType type = ColumnType::number;
  std::vector<std::string> categories;  ///< For a boolean or a category: the value is an index into these.
  double origin = 0;  ///< Taken off a number, or a date's days since 1970, so that float32 keeps its digits.

  bool is_categorical() const { return type == ColumnType::boolean || type == ColumnType::category; }
  bool operator==(const Column&) const = default;
};

}  // namespace cda
