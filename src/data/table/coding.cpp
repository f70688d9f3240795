#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/table/contents.h"
#include "data/table/dates.h"
#include "data/table/numbers.h"

namespace cda {
namespace {

constexpr float gap_value = std::numeric_limits<float>::quiet_NaN();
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
        order_(table.date_order(position, is_trained ? &column : nullptr)) {
    for (std::size_t i = 0; i + (column.folded ? 1 : 0) < column.categories.size(); ++i)
      code_of_key_.emplace(matching_key(column.categories[i]), static_cast<float>(i));
  }

  /// Nothing if the cell doesn't suit the column.
  std::optional<float> code(std::string_view cell) {
    if (is_gap_word(cell)) return gap_value;
    if (column_.is_categorical()) return category(cell);
    const auto value = column_.type == ColumnType::date ? days(cell) : read_number(cell, mark_.way);
    if (!value || std::abs(*value - column_.origin) > max_magnitude) return std::nullopt;
    return static_cast<float>(*value - column_.origin);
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
    const std::string_view kind = is_date ? "date" : "number";
    std::string advice = fmt::format(
        "is no {}, {}. Mend it, or give --gap {} if it stands for a gap.", kind,
        is_trained_ ? "which the model needs there" : "unlike the rest of its column", excerpt(cell));
    if (!is_trained_)
      advice += fmt::format(" If the column holds no {}s, give --type {}=category.", kind, position_ + 1);
    if (row == 0 && table_.grid.is_file)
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

  float category(std::string_view cell) {
    if (const auto known = code_of_text_.find(cell); known != code_of_text_.end()) return known->second;
    float code = column_.folded ? static_cast<float>(column_.categories.size() - 1) : unknown_category;
    if (const auto found = code_of_key_.find(matching_key(cell)); found != code_of_key_.end()) {
      code = found->second;
    } else if (const auto truth = read_boolean(cell); truth && column_.type == ColumnType::boolean) {
      code = *truth ? 1 : 0;
    }
    if (code_of_text_.size() < 16 * max_categories) code_of_text_.emplace(cell, code);
    return code;
  }

  const Table::Contents& table_;
  std::size_t position_;
  const Column& column_;
  bool is_trained_;
  Convention<char> mark_;
  Convention<DateOrder> order_;
  TextMap<float> code_of_key_;
  TextMap<float> code_of_text_;  // Saves making the key again.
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
  const std::size_t rows = table.grid.row_starts.size();
  CodedRows coded;
  std::vector<CellCoder> coders;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    coders.emplace_back(table, positions[j], columns[j], is_trained);
    if (coded.fault.empty()) coded.fault = coders.back().ambiguity();
  }
  coded.values.reserve(rows * columns.size());
  ValueRange range{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
  Record record;
  for (std::size_t row = 0; row < rows; ++row) {
    table.grid.read(row, record);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const auto code = coders[j].code(record.cells[positions[j]]);
      if (!code && coded.fault.empty()) coded.fault = coders[j].unsuitable(row);
      const float value = coded.values.emplace_back(code.value_or(gap_value));
      if (std::isnan(value)) {
        range.has_gaps = true;
      } else {
        range = {std::min(range.min, value), std::max(range.max, value),
                 range.whole && value == std::floor(value), range.has_gaps};
      }
    }
  }
  coded.range = range.min <= range.max ? range : ValueRange{.has_gaps = true};
  return coded;
}

}  // namespace cda
