// What a table's columns are taken for.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>
#include <set>

#include "cda/text.h"
#include "data/privacy.h"
#include "data/table/contents.h"
#include "data/table/numbers.h"
#include "data/table/sentinels.h"

namespace cda {
namespace {

/// In fewer rows, a column's values may all differ by chance.
constexpr std::size_t rows_to_judge = 20;
/// A column such as store_id that has more values than this tells individuals apart rather than kinds.
constexpr std::size_t most_kinds = 32;
constexpr std::size_t most_personal_kinds = 10;

/// "id", "user_id", "PassengerId", or the heading of a saved index.
bool is_named_as_identifier(const Grid& grid, std::size_t position) {
  if (grid.header.empty()) return false;
  const std::string& name = grid.header[position];
  if (name.empty()) return position == 0;
  const std::string key = matching_key(name);
  const bool ends_in_id =
      name.size() > 2 && (name.ends_with("Id") || (name.ends_with("ID") && name.end()[-3] >= 'a'));
  const std::string last_word = key.substr(key.find_last_of(" _.-") + 1);
  return ends_in_id || last_word == "id" || last_word == "uuid" || last_word == "guid" ||
         key.starts_with("id_") || key == "index" || key == "unnamed: 0";
}

/// "email", "phone_no", "customer_name", "PatientID" or "patient", but not "product_name" or "customer_type".
bool is_named_as_personal(const std::string& name) {
  static const std::regex personal(
      "((customer|client|patient|user|employee|member|student|person|contact|owner|first|last|full|sur)"
      "(name|id|no|number)?|name|(.*(email|telephone|phone|mobile|address|passport)|ssn|mrn|ip)(no|number)?"
      ")");
  return name.size() < 100 && std::regex_match(name_key(name), personal);
}

bool is_all_booleans(const Tally& words) {
  const auto& counts = words.counts();
  if (!std::ranges::all_of(counts, [](const auto& entry) { return read_boolean(entry.first).has_value(); }))
    return false;
  // Initials may stand for other things, as F does for female, unless they make a pair.
  const auto entries = words.merged();
  if (std::ranges::all_of(entries, [](const auto& entry) { return entry.text.size() > 1; })) return true;
  return entries.size() == 2 &&
         matching_key(opposite_boolean(entries[0].text)) == matching_key(entries[1].text);
}

/// Whether so many `values` make the column one of values, in which the other cells are mistakes.
bool is_mostly(const Readings& values, const Survey& survey) {
  const std::size_t others = survey.filled - values.count;
  if (others == 0) return true;
  if (others <= values.count && others <= std::max<std::size_t>(2, survey.filled / 50)) return true;
  // A dash, or a spreadsheet's error, is no category however often it comes.
  const auto is_placeholder = [](const auto& entry) {
    return entry.first.starts_with('#') || entry.first.find_first_not_of("-.") == std::string::npos;
  };
  if (others == survey.word_count() && std::ranges::all_of(survey.words.counts(), is_placeholder))
    return true;
  // A word or two among many different values is likely a word for a gap. Among few, it is like "5+".
  const std::set<std::string> different(survey.examples.begin(), survey.examples.end());
  return others == survey.word_count() && survey.words.counts().size() <= 3 && different.size() > 12;
}

class ColumnGuesser {
 public:
  ColumnGuesser(const Table::Contents& table, std::size_t position, const Stated& stated)
      : table_(table),
        position_(position),
        stated_(stated),
        name_(table.layout->names[position]),
        survey_(table.surveys[position]),
        series_(table.grid.is_file() ? nullptr : &table.grid.series[position]),
        least_group_(least_group(table.grid.row_count())),
        mark_(table.decimal_mark(position, nullptr).way),
        numbers_(mark_ == '.' ? survey_.numbers.first : survey_.numbers.second),
        type_(stated.type                           ? *stated.type
              : series_ != nullptr && series_->type ? *series_->type
                                                    : guessed_type()) {}

  /// Whether `role` and `column` need a tally of numbers and dates too.
  bool needs_full_tally() const {
    if (type_ == ColumnType::whole)
      return is_named_as_identifier(table_.grid, position_) || is_named_as_personal(name_);
    return (type_ == ColumnType::category || type_ == ColumnType::boolean) &&
           survey_.word_count() < survey_.filled;
  }

  ColumnRole role(const Tally& tally) const {
    if (survey_.filled < 2 * least_group_ - 1) return ColumnRole::empty;  // Its range would give rows away.
    const ColumnRole role = stated_.type ? ColumnRole::input : guessed_role(tally);
    const bool are_all_rare =
        type_ == ColumnType::category &&
        std::ranges::all_of(tally.merged(), [&](const auto& entry) { return entry.count < least_group_; });
    return role == ColumnRole::input && are_all_rare ? ColumnRole::identifier : role;
  }

  Column column(const Tally& tally, std::vector<std::string>& warnings) const {
    Column column{.name = name_, .type = type_, .gaps = stated_.gaps, .layout = table_.layout};
    if (type_ == ColumnType::category) {
      set_categories(column, tally, warnings);
      settle_gap_words(column, warnings);
    } else if (type_ == ColumnType::boolean) {
      column.categories = boolean_spellings(tally, {"false", "true"});
    } else if (type_ == ColumnType::date) {
      const DateOrder order = table_.date_order(position_, nullptr).way;
      if (survey_.dates.doubtful_row || survey_.dates.lean() != 0) column.date_order = order;
      const Reading& days = order == DateOrder::month_first ? survey_.dates.second : survey_.dates.first;
      column.origin = std::floor(without_gaps(column, days.extremes).lowest(least_group_));
    } else {
      column.decimal_mark = mark_;
      column.decimals = NumberStyle::of(survey_.examples, mark_).decimals;
      const Extremes extremes = without_gaps(column, numbers_.extremes);
      const double low = extremes.lowest(least_group_);
      // Only where the values' spread is lost in their size, so that most numbers stay as they are.
      const double spread = extremes.highest(least_group_) - low;
      if (std::abs(low) > std::max(1e4, 100 * spread) || loses_digits(low, spread))
        column.origin = std::floor(low);
    }
    return column;
  }

 private:
  ColumnType guessed_type() const {
    const std::size_t not_dates = survey_.filled - survey_.dates.count;
    if (survey_.dates.count > 0 &&
        (not_dates == survey_.null_dates || (survey_.digit_dates > 0 && 50 * not_dates <= survey_.filled)))
      return ColumnType::date;
    if (is_mostly(survey_.numbers, survey_) && survey_.numbers.count > 0) {
      // Instruments pad their measurements too, but those have many values.
      const bool are_few = std::set(survey_.examples.begin(), survey_.examples.end()).size() <= 12;
      if (survey_.digit_codes > 0 && are_codes() && (numbers_.whole || are_few)) return ColumnType::category;
      return numbers_.whole ? ColumnType::whole : ColumnType::number;
    }
    if (is_mostly(survey_.dates, survey_) && survey_.dates.count > 0) return ColumnType::date;
    const bool is_boolean = survey_.word_count() == survey_.filled && is_all_booleans(survey_.words);
    return is_boolean ? ColumnType::boolean : ColumnType::category;
  }

  ColumnRole guessed_role(const Tally& tally) const {
    if (type_ != ColumnType::whole && type_ != ColumnType::category) return ColumnRole::input;
    const std::string key = matching_key(name_);
    const std::size_t kinds = tally.counts().size();
    const bool is_named = is_named_as_identifier(table_.grid, position_);
    if (key == "id" || (is_named && tally.novelty() > (key == "index" ? 0.99 : 0.5)))
      return ColumnRole::identifier;
    if (is_named_as_personal(name_) ? kinds > most_personal_kinds
                                    : is_named && key != "index" && kinds > most_kinds)
      return ColumnRole::identifier;
    if (type_ == ColumnType::whole) return is_row_number() ? ColumnRole::identifier : ColumnRole::input;
    const auto is_address = [](const auto& entry) { return is_personal_address(entry.first); };
    if (2 * std::ranges::count_if(tally.counts(), is_address) > std::ssize(tally.counts()))
      return ColumnRole::identifier;
    const bool is_long = survey_.filled >= rows_to_judge;
    if (tally.novelty() > 0.5 && tally.mean_words() >= (is_long ? 4.5 : 6)) return ColumnRole::free_text;
    const double enough = kinds > max_categories ? 0.5 : 0.9;
    return (is_long || key.ends_with("name")) && tally.novelty() > enough ? ColumnRole::identifier
                                                                          : ColumnRole::input;
  }

  /// Leading zeros that are no slip: many cells have them, or all are equally long, as postcodes are.
  bool are_codes() const {
    return (survey_.digit_codes > 1 && 10 * survey_.digit_codes > survey_.filled) ||
           std::ranges::all_of(survey_.examples,
                               [&](const auto& text) { return text.size() == survey_.examples[0].size(); });
  }

  /// Years count up too, but not for long.
  bool is_row_number() const {
    const std::size_t rows = table_.grid.row_count();
    const double first = numbers_.extremes.lowest(1);
    return numbers_.counts_up && numbers_.count == rows && table_.grid.used_width > 1 &&
           rows >= (first == 0 || first == 1 ? 1 : 25) * rows_to_judge;
  }

  /// Adds any sentinels to the column's gaps, unless its type was stated. Returns the other values.
  Extremes without_gaps(Column& column, Extremes extremes) const {
    remove_gaps(column, extremes);
    if (!stated_.type) add_sentinels(column, extremes, table_.grid.used_width);
    return extremes;
  }

  void set_categories(Column& column, const Tally& tally, std::vector<std::string>& warnings) const {
    auto entries = tally.merged();
    const std::size_t all = entries.size();
    std::erase_if(entries, [&](const auto& entry) { return entry.count < least_group_; });
    column.folded = entries.size() < all || all > max_categories;
    if (column.folded) entries.resize(std::min(entries.size(), max_categories - 1));
    for (auto& entry : entries) column.categories.push_back(std::move(entry.text));

    std::vector<std::string>& categories = column.categories;
    std::ranges::sort(categories, {}, [](const auto& text) { return std::pair(matching_key(text), text); });
    if (const auto twin = std::ranges::adjacent_find(categories, {}, matching_key);
        twin != categories.end()) {
      warnings.push_back(fmt::format("{} and {} are both common in {}, so they are two categories.",
                                     excerpt(twin[0]), excerpt(twin[1]), excerpt(name_)));
    }
    column.ordered = series_ != nullptr && series_->is_ordered;
    if (column.ordered) {
      const auto rank = [&](const auto& text) { return std::ranges::find(series_->words, text); };
      std::ranges::sort(categories, {}, rank);
    }
    if (!column.folded) return;
    warnings.push_back(fmt::format("{} has {} too rare to keep, which the model takes as one.",
                                   excerpt(name_), counted(all - categories.size(), "value")));
    categories.emplace_back("(other)");
  }

  /// Later tables follow this one in whether a word such as NA is a value.
  void settle_gap_words(Column& column, std::vector<std::string>& warnings) const {
    for (const auto& [word, count] : survey_.gap_words.counts()) {
      if (is_value_among(word, column.named_categories())) column.gaps.push_back(word);
    }
    for (const std::string& word : column.categories) {
      if (!is_gap_word(word) || (series_ != nullptr && series_->type)) continue;
      warnings.push_back(fmt::format("{} is a value in {}, as it looks like the others. If it is a gap, {}.",
                                     excerpt(word), excerpt(name_),
                                     series_ != nullptr ? "make it null" : "give --gap COLUMN=" + word));
    }
  }

  const Table::Contents& table_;
  std::size_t position_;
  const Stated& stated_;
  const std::string& name_;
  const Survey& survey_;
  const Series* series_;
  std::size_t least_group_;
  char mark_;
  const Reading& numbers_;
  ColumnType type_;
};

}  // namespace

void guess_columns(Table::Contents& table, TableLayout layout, const std::vector<Stated>& stated) {
  const auto shared = std::make_shared<TableLayout>(std::move(layout));
  table.layout = shared;
  table.stated_identifiers = positions_with(*shared, ColumnRole::identifier);

  std::vector<std::size_t> to_tally;
  for (const std::size_t j : positions_with(*shared, ColumnRole::input)) {
    if (ColumnGuesser(table, j, stated[j]).needs_full_tally()) to_tally.push_back(j);
  }
  const std::vector<Tally> full_tallies = tally_columns(table.grid, table.surveys, to_tally);

  for (const std::size_t j : positions_with(*shared, ColumnRole::input)) {
    const auto tallied = std::ranges::lower_bound(to_tally, j);
    const Tally& tally = tallied != to_tally.end() && *tallied == j ? full_tallies[tallied - to_tally.begin()]
                                                                    : table.surveys[j].words;
    const ColumnGuesser guesser(table, j, stated[j]);
    shared->roles[j] = guesser.role(tally);
    if (shared->roles[j] != ColumnRole::input) continue;
    const Column& column = table.columns.emplace_back(guesser.column(tally, table.warnings));
    if (!column.is_categorical() && column.gaps.size() > stated[j].gaps.size())
      table.warnings.push_back(sentinel_warning(column, stated[j].gaps.size()));
  }
  std::ranges::copy(left_out_warnings(table), std::back_inserter(table.warnings));
}

}  // namespace cda
