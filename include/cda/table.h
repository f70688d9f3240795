#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <iosfwd>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "cda/column.h"
#include "cda/rows.h"

struct ArrowArrayStream;

namespace cda {

class InputStream;

constexpr std::size_t max_table_columns = 50'000;
constexpr std::size_t max_cell_bytes = 1 << 20;
/// A column that has more keeps its most frequent, and folds the rest into one.
constexpr std::size_t max_categories = 256;

/// Overrides for what is otherwise guessed. A column is a name, a position counted from 1, or "last".
struct TableOptions {
  std::string encoding;           ///< One of iconv's. UTF-8 if empty.
  std::optional<char> separator;  ///< A space stands for any run of spaces and tabs.
  std::optional<char> decimal_mark;
  std::optional<bool> header;
  DateOrder date_order = DateOrder::unknown;
  /// More words or values for a gap, each TEXT or COLUMN=TEXT. `Table::cells` gives the words as blanks.
  std::vector<std::string> gaps;
  std::vector<std::pair<std::string, ColumnType>> types;
  std::vector<std::string> ignored;
  std::vector<std::string> identifiers;
};

/// A column held in memory, as in a data frame. NaN and empty text are gaps.
struct ColumnValues {
  std::string name;  ///< If all are empty, the table has no header.
  std::variant<std::span<const double>, std::vector<std::string>> values;
  /// Guessed if absent. The numbers of a date are days since 1970, and those of a boolean 0 or 1.
  std::optional<ColumnType> type;
};

/// New text for a cell, which is quoted as needed.
struct CellChange {
  std::size_t position = 0;  ///< Among all of the table's columns.
  std::string text;
};

/// The names of `columns` by type, each type on a new, indented line.
std::string describe_columns(const std::vector<Column>& columns);

/// The cells of a file, kept as it has them, or of a data frame. Copies share them.
/// A position counts all of the table's columns from 0, whatever their role.
class Table {
 public:
  /// Turns a value as the rows hold it, less its origin or as a category's index, into a cell's text.
  using Speller = std::function<std::string(double)>;
  using Changes = std::function<std::vector<CellChange>(std::size_t row)>;

  /// Reads CSV and its kin, plain or gzipped; "-" is standard input. `label` names the column of labels.
  /// Throws InputError if that is no table. What is only ambiguous is thrown by `columns`.
  static Table read(const std::filesystem::path& path, const TableOptions& options = {},
                    const std::string& label = {});
  /// The same from a file that the library has opened already, since a pipe opens only once.
  static Table read(InputStream& stream, const TableOptions& options, const std::string& label);
  /// Copies `columns`, which messages call `name`.
  static Table from_columns(std::span<const ColumnValues> columns, const TableOptions& options = {},
                            const std::string& name = "the data");
  /// Copies the record batches of Arrow's C stream interface. The caller releases the stream.
  static Table from_arrow(ArrowArrayStream& stream, const TableOptions& options = {},
                          const std::string& name = "the data");

  /// A float for each input, as this table's own guess has it. `Rows::matched_to` gives a model's view.
  Rows rows() const;
  /// What each input was taken for. Throws InputError, with line and column, where that is ambiguous.
  std::vector<Column> columns() const;
  const TableLayout& layout() const;
  /// What the columns were taken for, in a few lines.
  std::string description() const;

  std::size_t row_count() const;
  /// The text at every position, without quotes and surrounding spaces.
  std::vector<std::string> cells(std::size_t row) const;
  bool has_gaps(std::size_t position) const;
  /// The labels' text for each row, empty for a gap. Nothing if no column holds labels.
  std::optional<std::vector<std::string>> labels() const;

  /// Where each of a model's columns is. Throws InputError naming those that are missing.
  std::vector<std::size_t> positions_of(const std::vector<Column>& columns) const;
  /// The positions of the columns to carry into the results of a model that has `columns`.
  std::vector<std::size_t> identifiers(const std::vector<Column>& columns) const;
  /// For each of a model's columns, this table's way to write its values, or else the model's.
  std::vector<Speller> spellers(const std::vector<Column>& columns) const;

  /// Writes the file again, whole or not at all, with every byte kept but for the changed cells. It asks
  /// for each row's `changes` once, in order. A name that ends in .gz is gzipped; "-" is `standard_output`.
  void write(const std::filesystem::path& destination, const Changes& changes,
             std::ostream& standard_output) const;

  struct Contents;

 private:
  explicit Table(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

}  // namespace cda
