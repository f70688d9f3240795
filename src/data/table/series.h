#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/table.h"
#include "data/table/words.h"

namespace cda {

/// A column of a data frame. It holds numbers or words.
struct Series {
  std::string name;
  std::optional<ColumnType> type;  ///< Where the frame's own type settles it.

  std::vector<double> numbers;  ///< Less `base`, with NaN for a gap.
  double base = 0;              ///< Keeps the digits of whole numbers past 2⁵³.

  std::vector<std::string> words{""};  ///< Distinct. The first is the gap.
  std::vector<std::uint32_t> codes;    ///< For each row, an index into `words`.
  bool is_ordered = false;

  std::size_t size() const { return numbers.size() + codes.size(); }
  bool holds_numbers() const { return !numbers.empty(); }
  /// A cell as a file would have it, for messages and for a model that takes the numbers as categories.
  std::string text(std::size_t row) const;
  /// The index of `word`, which is added if it is new.
  std::uint32_t code_of(std::string_view word);

 private:
  TextMap<std::uint32_t> code_of_word_{{"", 0}};
};

/// What a table of `columns` holds. Throws InputError if they make none.
std::shared_ptr<const Table::Contents> contents_of(std::vector<Series> columns, const TableOptions& options,
                                                   const std::string& name);

}  // namespace cda
