#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cda/table.h"
#include "data/table/grid.h"
#include "data/table/survey.h"

namespace cda {

/// The way that a column's numbers or dates are read.
template <class T>
struct Convention {
  T way;
  bool is_settled = true;  ///< Or else nothing shows the way, and it matters.
};

struct Table::Contents {
  /// Surveys the rows of `indexed`, guesses what its columns are, and codes them.
  Contents(Grid indexed, TableOptions stated, const std::string& label);

  Grid grid;
  TableOptions options;
  std::vector<Survey> surveys;  ///< For each position.
  int decimal_lean = 0;         ///< The sum of all columns' `Readings::lean`.
  int date_lean = 0;

  std::shared_ptr<const TableLayout> layout;
  std::vector<std::size_t> stated_identifiers;
  std::vector<Column> columns;
  std::vector<float> values;  ///< Row by row. Without any column, each row is one gap.
  ValueRange range;
  std::string doubt;                  ///< Why this guess must not be trained on, if anything.
  std::vector<std::string> warnings;  ///< About this guess.

  /// By the options, or else the column, the other columns, and the model's column, if there is one.
  Convention<char> decimal_mark(std::size_t position, const Column* trained) const;
  Convention<DateOrder> date_order(std::size_t position, const Column* trained) const;
};

/// What the options say of the column at one position.
struct Stated {
  ColumnRole role = ColumnRole::input;
  std::optional<ColumnType> type;
  std::vector<std::string> gaps;  ///< With those for every column.
};

/// A layout in which only the options have given roles, and all that they say of each position. It has `grid`
/// blank the gaps that they declare. Throws InputError if an option names no column.
std::pair<TableLayout, std::vector<Stated>> apply_options(Grid& grid, const TableOptions& options,
                                                          const std::string& label);

/// Sets the layout, the columns and the warnings.
void guess_columns(Table::Contents& table, TableLayout layout, const std::vector<Stated>& stated);

/// The warnings that name the columns which were left out for what they hold.
std::vector<std::string> left_out_warnings(const Table::Contents& table);

struct CodedRows {
  std::vector<float> values;
  ValueRange range;
  std::string fault;  ///< About the first cell that is ambiguous or doesn't suit its column, if any.
  std::vector<std::string> warnings;  ///< About sentinels, and categories that the columns lack.
};

/// The cells at `positions` as `columns` have them, which are a model's if `is_trained`.
CodedRows code_rows(const Table::Contents& table, const std::vector<Column>& columns,
                    const std::vector<std::size_t>& positions, bool is_trained);

/// See `Table::positions_of`.
std::vector<std::size_t> match_columns(const Table::Contents& table, const std::vector<Column>& columns);
/// Where those of training's identifiers are that the table has.
std::vector<std::size_t> match_identifiers(const Table::Contents& table, const TableLayout& trained);
/// The position of the column with this name, or failing that, with one that differs in case or spacing.
std::optional<std::size_t> find_name(const std::vector<std::string>& names, const std::string& name);
std::vector<std::size_t> positions_with(const TableLayout& layout, ColumnRole role);

}  // namespace cda
