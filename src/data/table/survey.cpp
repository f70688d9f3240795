#include "data/table/survey.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "data/table/dates.h"
#include "data/table/numbers.h"

namespace cda {
namespace {

constexpr std::size_t max_examples = 100;

bool add_date(Survey& survey, std::string_view cell, std::size_t row) {
  const auto date = WrittenDate::read(cell);
  return date && survey.dates.add(date->days(DateOrder::day_first), date->days(DateOrder::month_first), row);
}

bool add_value(Survey& survey, std::string_view cell, std::size_t row) {
  if (cell[0] == '0' || cell[0] == '9') survey.null_dates += is_null_date(cell) ? 1 : 0;
  const auto with_point = read_number(cell, '.');
  const bool has_mark = std::ranges::any_of(cell, [](char letter) { return letter == '.' || letter == ','; });
  if (!survey.numbers.add(with_point, has_mark ? read_number(cell, ',') : with_point, row))
    return add_date(survey, cell, row);
  if (is_digit_code(cell)) ++survey.digit_codes;
  if (with_point >= 1e7 && add_date(survey, cell, row)) ++survey.digit_dates;
  return true;
}

void add_cell(Survey& survey, std::string_view cell, std::size_t row) {
  if (cell.empty()) return;
  if (is_gap_word(cell)) return survey.gap_words.add(cell);
  ++survey.filled;
  if (!add_value(survey, cell, row)) {
    survey.words.add(cell);
  } else if (survey.examples.size() < max_examples) {
    survey.examples.emplace_back(cell);
  }
}

/// Whether a whole number has as many digits as 20190131, with or without a time.
bool has_digits_of_a_date(double x) {
  return x == std::floor(x) && ((x >= 1e7 && x < 1e8) || (x >= 1e11 && x < 1e12) || (x >= 1e13 && x < 1e14));
}

Survey survey_numbers(const Series& series) {
  Survey survey;
  Readings& readings = series.type == ColumnType::date ? survey.dates : survey.numbers;
  for (std::size_t row = 0; row < series.size(); ++row) {
    const double value = series.base + series.numbers[row];
    if (std::isnan(value)) continue;
    ++survey.filled;
    readings.add(value, value, row);
    if (survey.examples.size() < max_examples) survey.examples.push_back(series.text(row));
    if (value == 0 || value == 99'999'999) ++survey.null_dates;
    if (!series.type && has_digits_of_a_date(value) && add_date(survey, series.text(row), row))
      ++survey.digit_dates;
  }
  return survey;
}

/// R puts quotes around all text but its NA, which is then surely a gap.
bool leaves_gaps_unquoted(const Grid& grid, std::size_t position, std::string_view gap_word) {
  bool is_bare = false;
  Record record;
  for (std::size_t row = 0; grid.is_file() && row < grid.row_count(); ++row) {
    grid.read(row, record);
    if (record.cells[position].empty()) continue;
    const bool is_the_word = record.cells[position] == gap_word;
    if (is_the_word == record.written[position].starts_with('"')) return false;
    is_bare = is_bare || is_the_word;
  }
  return is_bare;
}

/// A gap word is a value where it looks like the column's other words, or where a frame lists it as a
/// category.
void keep_gap_words_that_are_values(const Grid& grid, std::size_t position, Survey& survey) {
  const bool are_listed = !grid.is_file() && grid.series[position].type == ColumnType::category;
  if (survey.gap_words.counts().empty() || (!are_listed && survey.word_count() < survey.filled)) return;
  const std::vector<std::string> others = survey.words.texts();
  const Tally found = std::exchange(survey.gap_words, {});
  for (const auto& [word, count] : found.counts()) {
    const bool is_value =
        are_listed || (is_value_among(word, others) && !leaves_gaps_unquoted(grid, position, word));
    (is_value ? survey.words : survey.gap_words).add(word, count);
    if (is_value) survey.filled += count;
  }
}

}  // namespace

void Reading::add(double value) {
  if (count++ > 0 && value - last != 1) counts_up = false;
  last = value;
  extremes.add(value);
  whole = whole && value == std::floor(value);
}

bool Readings::add(std::optional<double> as_first, std::optional<double> as_second, std::size_t row) {
  if (!as_first && !as_second) return false;
  if (as_first) first.add(*as_first);
  if (as_second) second.add(*as_second);
  if (as_first && as_second && *as_first != *as_second && !doubtful_row) doubtful_row = row;
  ++count;
  return true;
}

std::vector<Survey> survey_columns(const Grid& grid) {
  std::vector<Survey> surveys(grid.width);
  std::vector<std::size_t> of_text;
  for (std::size_t j = 0; j < grid.width; ++j) {
    if (const Series* series = grid.numbers_at(j)) {
      surveys[j] = survey_numbers(*series);
    } else {
      of_text.push_back(j);
    }
  }
  grid.for_each_cell(of_text, [&](std::size_t row, std::size_t i, std::string_view cell) {
    add_cell(surveys[of_text[i]], cell, row);
  });
  for (const std::size_t j : of_text) keep_gap_words_that_are_values(grid, j, surveys[j]);
  return surveys;
}

std::vector<Tally> tally_columns(const Grid& grid, const std::vector<Survey>& surveys,
                                 const std::vector<std::size_t>& positions) {
  std::vector<Tally> tallies(positions.size());
  grid.for_each_cell(positions, [&](std::size_t /*row*/, std::size_t i, std::string_view cell) {
    if (!surveys[positions[i]].is_gap(cell)) tallies[i].add(cell);
  });
  return tallies;
}

}  // namespace cda
