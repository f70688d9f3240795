#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

namespace cda {

/// One line of delimited text, or several where quotes hold a line break. Reusing it saves allocations.
struct Record {
  std::vector<std::string_view> cells;    ///< Without quotes and surrounding spaces.
  std::vector<std::string_view> written;  ///< Each as the text has it, with its quotes.
  std::size_t start = 0;
  std::size_t end = 0;  ///< Where the next record starts.
  bool has_open_quote = false;

  /// Reads the record at `offset`. It stops after one cell too many for a table.
  void split(std::string_view text, std::size_t offset, char separator);
  /// The number of cells, less blank ones at the end.
  std::size_t extent() const;

 private:
  std::size_t add_quoted(std::string_view text, std::size_t quote, char separator);

  std::forward_list<std::string> unescaped_;
};

/// `text` in quotes.
std::string quoted_cell(std::string_view text);

}  // namespace cda
