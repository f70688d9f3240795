#include "cda/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "data/table/contents.h"
#include "data/table/dates.h"
#include "data/table/numbers.h"

namespace cda {
namespace {

/// A table's rows by its own guess, or as a model's columns have them.
class TableSource final : public RowSource {
 public:
  explicit TableSource(std::shared_ptr<const Table::Contents> table)
      : table_(std::move(table)), values_(table_->values), warnings_(table_->warnings) {
    set_facts(std::max<std::size_t>(table_->columns.size(), 1), table_->range);
  }

  TableSource(std::shared_ptr<const Table::Contents> table, const std::vector<Column>& columns)
      : table_(std::move(table)), matched_columns_(columns), values_(table_->values) {
    const std::vector<std::size_t> positions = match_columns(*table_, columns);
    set_facts(columns.size(), table_->range);
    const bool is_own_guess = table_->doubt.empty() && columns == table_->columns &&
                              positions == positions_with(*table_->layout, ColumnRole::input);
    if (!is_own_guess) {
      CodedRows coded = code_rows(*table_, columns, positions, true);
      if (!coded.fault.empty()) throw InputError(coded.fault);
      matched_values_ = std::move(coded.values);
      values_ = matched_values_;
      facts_.range = coded.range;
      warnings_ = std::move(coded.warnings);
    }
    if (const Grid& grid = table_->grid; grid.first_skipped && *grid.first_skipped < grid.row_starts.back()) {
      warnings_.push_back(
          fmt::format("Lines of separators alone are no rows, and get no result: the first is line {}. Put "
                      "NA in one to keep it.",
                      grid.line_at(*grid.first_skipped)));
    }
  }

  void read(std::size_t row, std::span<float> out) const override {
    std::copy_n(&values_[row * out.size()], out.size(), out.data());
  }

  std::vector<Column> columns() const override {
    if (!matched_columns_.empty()) return matched_columns_;
    if (!table_->doubt.empty()) throw InputError(table_->doubt);
    return table_->columns;
  }

  std::vector<std::string> warnings() const override { return warnings_; }

  std::shared_ptr<const RowSource> matched_to(const std::vector<Column>& columns) const override {
    return columns == matched_columns_ ? nullptr : std::make_shared<TableSource>(table_, columns);
  }

 private:
  void set_facts(std::size_t width, const ValueRange& range) {
    facts_ = {.count = table_->grid.row_count(), .width = width, .range = range, .is_table = true};
  }

  std::shared_ptr<const Table::Contents> table_;
  std::vector<Column> matched_columns_;
  std::vector<float> matched_values_;
  std::span<const float> values_;
  std::vector<std::string> warnings_;
};

/// A spreadsheet would run a formula that the model brings into a file, so it gets an apostrophe in front.
Table::Speller category_speller(const Survey& survey, const Column& column, bool is_for_file) {
  std::vector<std::string> spellings = column.categories;
  if (column.type == ColumnType::boolean) {
    Tally seen = survey.words;
    for (const std::string& example : survey.examples) seen.add(example);
    spellings = boolean_spellings(seen, spellings);
  } else {
    const CategoryIndex categories(column.named_categories());
    const std::vector<std::string> own = survey.words.texts();
    for (auto text = own.rbegin(); text != own.rend(); ++text) {  // The most frequent has the last word.
      if (const auto index = categories.find(*text)) spellings[*index] = *text;
    }
  }
  for (std::string& spelling : spellings) {
    if (is_for_file && could_run_as_formula(spelling) && !survey.words.counts().contains(spelling))
      spelling.insert(0, "'");
  }
  return [spellings](double index) { return spellings.at(std::lround(index)); };
}

Table::Speller number_speller(const Survey& survey, const Column& column, char mark) {
  constexpr std::size_t enough_examples = 20;
  NumberStyle style = NumberStyle::of(survey.examples, mark);
  if (survey.examples.size() < enough_examples || style.decimals == 0) {
    if (column.type == ColumnType::number) style.decimals = std::max(style.decimals, column.decimals);
  }
  return [style, origin = column.origin, is_whole = column.type == ColumnType::whole](double value) {
    return style.spell(is_whole ? std::round(origin + value) : origin + value);
  };
}

}  // namespace

Table::Contents::Contents(Grid indexed, TableOptions stated, const std::string& label)
    : grid(std::move(indexed)), options(std::move(stated)) {
  auto [stated_layout, stated_columns] = apply_options(grid, options, label);
  surveys = survey_columns(grid);
  for (const Survey& survey : surveys) {
    if (2 * survey.numbers.count > survey.filled) decimal_lean += survey.numbers.lean();
    if (2 * survey.dates.count > survey.filled) date_lean += survey.dates.lean();
  }
  guess_columns(*this, std::move(stated_layout), stated_columns);
  CodedRows coded = code_rows(*this, columns, positions_with(*layout, ColumnRole::input), false);
  values = std::move(coded.values);
  range = coded.range;
  doubt = std::move(coded.fault);
  if (!columns.empty()) return;
  values.assign(grid.row_count(), std::nanf(""));
  range = {.has_gaps = true};
  doubt = fmt::format(
      "{} has no column to learn from: all are labels, identifiers, free text, empty or ignored. To use one "
      "all the "
      "same, give --type COLUMN=TYPE. If the cells were not told apart, give --separator.",
      grid.name);
}

Rows Table::rows() const {
  ColumnNames names;
  for (const Column& column : contents_->columns) {
    if (layout().has_header) names.names.push_back(column.name);
  }
  return Rows(std::make_shared<TableSource>(contents_), contents_->grid.name).named(std::move(names));
}

std::vector<Column> Table::columns() const {
  return TableSource(contents_).columns();
}

const TableLayout& Table::layout() const {
  return *contents_->layout;
}

std::size_t Table::row_count() const {
  return contents_->grid.row_count();
}

std::vector<std::string> Table::cells(std::size_t row) const {
  const Grid& grid = contents_->grid;
  std::vector<std::string> texts(grid.width);
  Record record;
  if (grid.is_file()) grid.read(row, record);
  for (std::size_t j = 0; j < grid.width; ++j)
    texts[j] = grid.is_file() ? record.cells[j] : grid.cell(row, j);
  return texts;
}

bool Table::has_gaps(std::size_t position) const {
  return contents_->surveys[position].filled < row_count();
}

std::optional<std::vector<std::string>> Table::labels() const {
  const auto positions = positions_with(layout(), ColumnRole::label);
  if (positions.empty()) return std::nullopt;
  const Survey& survey = contents_->surveys[positions[0]];
  const bool are_numbers = survey.numbers.count == survey.filled;
  const char mark = contents_->decimal_mark(positions[0], nullptr).way;
  const std::vector<std::string> usual = survey.words.texts();
  const CategoryIndex classes(usual);
  const auto spelling = [&](std::string_view cell) -> std::string {
    if (survey.is_gap(cell)) return {};
    if (are_numbers && cell.find_first_not_of("-0123456789") != cell.npos) {
      if (const auto number = read_number(cell, mark)) return fmt::format("{}", *number + 0.0);
    }
    // The classes of handwriting tell "a" from "A".
    const auto index = cell.size() > 1 && !are_numbers ? classes.find(cell) : std::nullopt;
    return index ? usual[*index] : std::string(cell);
  };
  std::vector<std::string> texts;
  contents_->grid.for_each_cell(positions, [&](std::size_t /*row*/, std::size_t /*i*/,
                                               std::string_view cell) { texts.push_back(spelling(cell)); });
  return texts;
}

std::vector<std::size_t> Table::positions_of(const std::vector<Column>& columns) const {
  return match_columns(*contents_, columns);
}

std::vector<std::size_t> Table::identifiers(const std::vector<Column>& columns) const {
  std::vector<std::size_t> positions = positions_with(layout(), ColumnRole::identifier);
  if (!columns.empty() && columns[0].layout)
    std::ranges::copy(match_identifiers(*contents_, *columns[0].layout), std::back_inserter(positions));
  const auto inputs = positions_of(columns);
  std::erase_if(positions, [&](std::size_t j) {
    const bool is_stated = std::ranges::count(contents_->stated_identifiers, j) > 0;
    return layout().roles[j] == ColumnRole::ignored || (!is_stated && std::ranges::count(inputs, j) > 0);
  });
  std::ranges::sort(positions);
  positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
  return positions;
}

std::vector<Table::Speller> Table::spellers(const std::vector<Column>& columns) const {
  const auto positions = positions_of(columns);
  std::vector<Speller> result;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& column = columns[i];
    const Survey& survey = contents_->surveys[positions[i]];
    if (column.is_categorical()) {
      result.push_back(category_speller(survey, column, contents_->grid.is_file()));
    } else if (column.type == ColumnType::date) {
      const DateStyle style(survey.examples, contents_->date_order(positions[i], &column).way);
      result.emplace_back(
          [style, origin = column.origin](double days) { return style.spell(origin + days); });
    } else {
      result.push_back(number_speller(survey, column, contents_->decimal_mark(positions[i], &column).way));
    }
  }
  return result;
}

}  // namespace cda
