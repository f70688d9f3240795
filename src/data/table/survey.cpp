#include "data/table/survey.h"

#include <algorithm>
#include <cmath>

#include "data/table/dates.h"
#include "data/table/numbers.h"

namespace cda {
namespace {

constexpr std::size_t max_tallied = 50'000;
constexpr std::size_t max_examples = 100;

bool add_value(Survey& survey, std::string_view cell, std::size_t row) {
  const auto with_point = read_number(cell, '.');
  const bool has_mark = std::ranges::any_of(cell, [](char letter) { return letter == '.' || letter == ','; });
  if (survey.numbers.add(with_point, has_mark ? read_number(cell, ',') : with_point, row)) {
    if (is_digit_code(cell)) ++survey.digit_codes;
    return true;
  }
  const auto date = WrittenDate::read(cell);
  return date && survey.dates.add(date->days(DateOrder::day_first), date->days(DateOrder::month_first), row);
}

}  // namespace

void Reading::add(double value) {
  if (count++ > 0 && value != max + 1) counts_up = false;
  min = std::min(min, value);
  max = std::max(max, value);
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

void Tally::add(std::string_view text) {
  const bool has_room = counts_.size() < max_tallied;
  if (has_room) ++seen_;
  if (const auto found = counts_.find(text); found != counts_.end()) {
    ++found->second;
  } else if (has_room) {
    counts_.emplace(text, 1);
  }
}

std::vector<Tally::Entry> Tally::merged() const {
  const auto comes_first = [](const Entry& a, const Entry& b) {
    return a.count != b.count ? a.count > b.count : a.text < b.text;
  };
  std::vector<Entry> spellings;
  spellings.reserve(counts_.size());
  for (const auto& [text, count] : counts_) spellings.push_back({text, count});
  std::ranges::sort(spellings, comes_first);
  std::vector<Entry> entries;
  TextMap<std::size_t> index_of;
  for (Entry& spelling : spellings) {
    const auto [found, is_new] = index_of.emplace(matching_key(spelling.text), entries.size());
    if (is_new) entries.push_back({std::move(spelling.text)});
    entries[found->second].count += spelling.count;
  }
  std::ranges::sort(entries, comes_first);
  return entries;
}

double Tally::novelty() const {
  return static_cast<double>(counts_.size()) / static_cast<double>(std::max<std::size_t>(seen_, 1));
}

double Tally::mean_words() const {
  double words = 0;
  for (const auto& [text, count] : counts_) words += static_cast<double>(1 + std::ranges::count(text, ' '));
  return words / static_cast<double>(std::max<std::size_t>(counts_.size(), 1));
}

std::vector<std::string> boolean_spellings(const Tally& tally, std::vector<std::string> otherwise) {
  for (const auto& [text, count] : tally.merged()) {
    const auto value = read_boolean(text);
    if (value)
      return *value ? std::vector{opposite_boolean(text), text} : std::vector{text, opposite_boolean(text)};
  }
  return otherwise;
}

std::vector<Survey> survey_columns(const Grid& grid) {
  std::vector<Survey> surveys(grid.width);
  Record record;
  for (std::size_t row = 0; row < grid.row_starts.size(); ++row) {
    grid.read(row, record);
    for (std::size_t j = 0; j < grid.width; ++j) {
      const std::string_view cell = record.cells[j];
      Survey& survey = surveys[j];
      if (is_gap_word(cell)) continue;
      ++survey.filled;
      if (!add_value(survey, cell, row)) {
        survey.words.add(cell);
      } else if (survey.examples.size() < max_examples) {
        survey.examples.emplace_back(cell);
      }
    }
  }
  return surveys;
}

std::vector<Tally> tally_columns(const Grid& grid, const std::vector<std::size_t>& positions) {
  std::vector<Tally> tallies(positions.size());
  Record record;
  for (std::size_t row = 0; !positions.empty() && row < grid.row_starts.size(); ++row) {
    grid.read(row, record);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (const std::string_view cell = record.cells[positions[i]]; !is_gap_word(cell)) tallies[i].add(cell);
    }
  }
  return tallies;
}

}  // namespace cda
