#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "data/range_scanner.h"
#include "data/table/contents.h"
#include "data/table/dates.h"
#include "data/table/numbers.h"
#include "data/table/sentinels.h"

namespace cda {
namespace {

constexpr float gap_value = std::numeric_limits<float>::quiet_NaN();
constexpr std::size_t most_named = 5;
constexpr double max_magnitude = 1e30;  // Leaves float32 room for sums.

/// Turns the cells at one position into the values of one column.
class CellCoder {
 public:
  CellCoder(const Table::Contents& table, std::size_t position, const Column& column, bool is_trained)
      : table_(table),
        position_(position),
        column_(column),
        is_trained_(is_trained),
        mark_(table.decimal_mark(position, is_trained ? &column : nullptr)),
        order_(table.date_order(position, is_trained ? &column : nullptr)),
        categories_(column.named_categories()),
        gap_values_(column) {}

  /// Whether a data frame's numbers mean what the column's do, so that they need not be read as text.
  bool takes_numbers() const {
    const Series* series = table_.grid.numbers_at(position_);
    return series != nullptr && !column_.is_categorical() &&
           (series->type == ColumnType::date) == (column_.type == ColumnType::date);
  }

  /// Nothing if the cell doesn't suit the column.
  std::optional<float> code(std::string_view cell) {
    if (cell.empty()) return gap_value;
    if (column_.is_categorical()) return category(cell);
    const bool is_date = column_.type == ColumnType::date;
    if (is_gap_word(cell) || (is_date && is_null_date(cell))) return gap_value;
    if (const auto value = is_date ? days(cell) : read_number(cell, mark_.way)) return code(0, *value);
    return is_listed_gap(cell) ? std::optional(gap_value) : std::nullopt;
  }

  std::optional<float> code(double base, double offset) {
    if (const std::string* sentinel = gap_values_.find(base + offset)) {
      met_sentinels_.insert(*sentinel);
      return gap_value;
    }
    const double value = (base - column_.origin) + offset;
    return std::abs(value) > max_magnitude ? std::nullopt : std::optional(static_cast<float>(value));
  }

  /// What a later table's reader should know. An unknown category may be only another spelling.
  void add_warnings(std::vector<std::string>& warnings) const {
    const std::string name = excerpt(column_.name);
    if (!met_sentinels_.empty())
      warnings.push_back(
          fmt::format("{} in {} is taken for a gap.", fmt::join(met_sentinels_, " or "), name));
    if (unknown_.empty() || std::ranges::count(table_.columns, column_) > 0) return;
    warnings.push_back(fmt::format("The model has no category {}{} in {}, and takes that for {}.",
                                   fmt::join(unknown_, " or "),
                                   unknown_.size() < most_named ? "" : " or others", name,
                                   column_.folded ? "one of its rare ones" : "a gap"));
  }

  /// Empty unless the column can be read in two ways.
  std::string ambiguity() const {
    const Survey& survey = table_.surveys[position_];
    if (column_.is_categorical()) return {};
    if (column_.type == ColumnType::date) {
      if (order_.is_settled) return {};
      return about(survey.dates.doubtful_row.value_or(0),
                   "may have the day or the month first. Give --date-order dmy or --date-order mdy.");
    }
    if (mark_.is_settled) return {};
    return about(survey.numbers.doubtful_row.value_or(0),
                 "may have a decimal mark or a thousands separator. Name the decimal mark: --decimal . or "
                 "--decimal ,");
  }

  std::string unsuitable(std::size_t row) const {
    const std::string cell = table_.grid.cell(row, position_);
    const bool is_date = column_.type == ColumnType::date;
    if (!is_date && read_number(cell, mark_.way))
      return about(row,
                   fmt::format("is larger than {:g}. Mend it, or scale the column down.", max_magnitude));
    if (is_date ? days(cell, DateOrder::day_first) || days(cell, DateOrder::month_first) : is_number(cell)) {
      return about(
          row,
          is_date ? "has its day and month the other way round. Spell all dates alike, or check --date-order."
                  : "has the other decimal mark. Spell all numbers alike, or check --decimal.");
    }
    if (const auto& header = table_.grid.header; position_ < header.size() && cell == header[position_])
      return about(row, "is its column's name. If the line repeats the header, delete it.");
    const std::string_view kind = is_date ? "date" : "number";
    std::string advice = fmt::format(
        "is no {}, {}. Mend it, or give --gap {} if it stands for a gap.", kind,
        is_trained_ ? "which the model needs there" : "unlike the rest of its column", excerpt(cell));
    if (!is_trained_)
      advice += fmt::format(" If the column holds no {}s, give --type {}=category.", kind, position_ + 1);
    if (row == 0 && table_.grid.is_file())
      advice += table_.grid.header.empty() ? " If the line is a header, give --header."
                                           : " If the line holds units, delete it.";
    return about(row, advice);
  }

 private:
  std::string about(std::size_t row, std::string_view finding) const {
    return fmt::format("{}: {} {}", table_.grid.place(row, position_),
                       excerpt(table_.grid.cell(row, position_)), finding);
  }

  static std::optional<double> days(std::string_view cell, DateOrder order) {
    const auto date = WrittenDate::read(cell);
    return date ? date->days(order) : std::nullopt;
  }
  std::optional<double> days(std::string_view cell) const { return days(cell, order_.way); }

  bool is_listed_gap(std::string_view cell) const {
    return std::ranges::find(column_.gaps, matching_key(cell), matching_key) != column_.gaps.end();
  }

  float category(std::string_view cell) {
    if (const auto known = code_of_text_.find(cell); known != code_of_text_.end()) return known->second;
    const float code = look_up(cell);
    if (code_of_text_.size() < 16 * max_categories) code_of_text_.emplace(cell, code);
    return code;
  }

  float look_up(std::string_view cell) {
    const auto named = column_.named_categories();
    const bool is_named = std::ranges::find(named, cell) != named.end();
    if (!is_named && (is_listed_gap(cell) || (is_gap_word(cell) && !is_value_among(cell, named))))
      return gap_value;
    if (const auto index = categories_.find(cell)) return static_cast<float>(*index);
    if (const auto truth = read_boolean(cell); truth && column_.type == ColumnType::boolean)
      return *truth ? 1 : 0;
    if (unknown_.size() < most_named) unknown_.insert(excerpt(cell));
    return column_.folded ? static_cast<float>(named.size()) : unknown_category;
  }

  const Table::Contents& table_;
  std::size_t position_;
  const Column& column_;
  bool is_trained_;
  Convention<char> mark_;
  Convention<DateOrder> order_;
  CategoryIndex categories_;
  GapValues gap_values_;
  TextMap<float> code_of_text_;  // Saves making the keys again.
  std::set<std::string> unknown_;
  std::set<std::string> met_sentinels_;
};

}  // namespace

Convention<char> Table::Contents::decimal_mark(std::size_t position, const Column* trained) const {
  if (options.decimal_mark) return {*options.decimal_mark};
  const Survey& survey = surveys[position];
  if (const int lean = survey.numbers.lean() != 0 ? survey.numbers.lean() : decimal_lean)
    return {lean > 0 ? '.' : ','};
  if (grid.separator == ',') return {'.'};
  const char usual = trained != nullptr ? trained->decimal_mark : '.';
  if (!survey.numbers.doubtful_row) return {usual};
  // 1.234 is taken as it looks, except between semicolons, which hint at decimal commas.
  const char shown =
      grid.cell(*survey.numbers.doubtful_row, position).find(',') == std::string::npos ? '.' : ',';
  return {shown, shown == usual && (trained != nullptr || grid.separator != ';')};
}

Convention<DateOrder> Table::Contents::date_order(std::size_t position, const Column* trained) const {
  if (options.date_order != DateOrder::unknown) return {options.date_order};
  const Readings& dates = surveys[position].dates;
  const DateOrder usual = trained != nullptr ? trained->date_order : DateOrder::unknown;
  if (usual == DateOrder::year_first) return {usual};
  if (const int lean = dates.lean() != 0 ? dates.lean() : date_lean)
    return {lean > 0 ? DateOrder::day_first : DateOrder::month_first};
  return usual != DateOrder::unknown ? Convention<DateOrder>{usual}
                                     : Convention<DateOrder>{DateOrder::day_first, !dates.doubtful_row};
}

CodedRows code_rows(const Table::Contents& table, const std::vector<Column>& columns,
                    const std::vector<std::size_t>& positions, bool is_trained) {
  const Grid& grid = table.grid;
  CodedRows coded{.values = std::vector<float>(grid.row_count() * columns.size())};
  std::vector<CellCoder> coders;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    coders.emplace_back(table, positions[j], columns[j], is_trained);
    if (coded.fault.empty()) coded.fault = coders.back().ambiguity();
  }
  const auto store = [&](std::size_t row, std::size_t j, std::optional<float> code) {
    if (!code && coded.fault.empty()) coded.fault = coders[j].unsuitable(row);
    coded.values[row * columns.size() + j] = code.value_or(gap_value);
  };

  std::vector<std::size_t> text_columns;
  std::vector<std::size_t> text_positions;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!coders[j].takes_numbers()) {
      text_columns.push_back(j);
      text_positions.push_back(positions[j]);
      continue;
    }
    const Series& series = grid.series[positions[j]];
    for (std::size_t row = 0; row < series.size(); ++row) {
      const double number = series.numbers[row];
      store(row, j, std::isnan(number) ? gap_value : coders[j].code(series.base, number));
    }
  }
  grid.for_each_cell(text_positions, [&](std::size_t row, std::size_t i, std::string_view cell) {
    store(row, text_columns[i], coders[text_columns[i]].code(cell));
  });

  for (const CellCoder& coder : coders) coder.add_warnings(coded.warnings);
  RangeScanner scanner(columns.size(), grid.name);
  scanner.add(coded.values);
  coded.range = scanner.range();
  return coded;
}

}  // namespace cda
