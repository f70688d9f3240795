#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/spelling.h"
#include "cda/error.h"
#include "data/table/contents.h"
#include "data/table/numbers.h"
#include "data/text.h"

namespace cda {
namespace {

/// In fewer rows, a column's values may all differ by chance.
constexpr std::size_t rows_to_judge = 20;

std::vector<std::string> distinct_names(const Grid& grid) {
  const std::set<std::string> given(grid.header.begin(), grid.header.end());
  TextMap<std::size_t> uses;
  std::vector<std::string> names;
  for (std::size_t j = 0; j < grid.width; ++j) {
    const bool is_named = j < grid.header.size() && !grid.header[j].empty();
    const std::string stem = is_named ? grid.header[j] : fmt::format("column_{}", j + 1);
    std::size_t& use = uses[stem];
    std::string name = stem;
    if (++use > 1) {
      while (given.contains(name = fmt::format("{}_{}", stem, use))) ++use;
    }
    names.push_back(name);
  }
  return names;
}

std::size_t locate_column(const Grid& grid, const TableLayout& layout, const std::string& wanted) {
  const auto number = parse_number<std::size_t>(wanted);
  if (const auto named = find_name(layout.names, wanted)) return *named;
  if (lower_case(wanted) == "last") return std::max<std::size_t>(grid.used_width, 1) - 1;
  if (number && *number >= 1 && *number <= grid.width) return *number - 1;
  throw InputError(fmt::format(
      "{} has no column {}.{} Give {}a position from 1 to {}, or 'last'.", grid.name, excerpt(wanted),
      did_you_mean(wanted, layout.names),
      layout.has_header ? "a name, " : "--header if its first line has names, or else ", grid.used_width));
}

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
  ColumnGuesser(const Table::Contents& table, std::size_t position)
      : table_(table),
        position_(position),
        survey_(table.surveys[position]),
        mark_(table.decimal_mark(position, nullptr).way),
        numbers_(mark_ == '.' ? survey_.numbers.first : survey_.numbers.second) {}

  ColumnType type() const {
    if (is_mostly(survey_.numbers, survey_) && survey_.numbers.count > 0) {
      if (!numbers_.whole) return ColumnType::number;
      return survey_.digit_codes > 0 && has_even_width() ? ColumnType::category : ColumnType::whole;
    }
    if (is_mostly(survey_.dates, survey_) && survey_.dates.count > 0) return ColumnType::date;
    const bool is_boolean = survey_.word_count() == survey_.filled && is_all_booleans(survey_.words);
    return is_boolean ? ColumnType::boolean : ColumnType::category;
  }

  /// Whether `role` and `column` need a tally of numbers and dates too.
  bool needs_full_tally(ColumnType type) const {
    if (type == ColumnType::whole) return is_named_as_identifier(table_.grid, position_);
    return (type == ColumnType::category || type == ColumnType::boolean) &&
           survey_.word_count() < survey_.filled;
  }

  ColumnRole role(ColumnType type, const Tally& tally) const {
    if (type != ColumnType::whole && type != ColumnType::category) return ColumnRole::input;
    const std::string key = matching_key(table_.layout->names[position_]);
    const bool is_named = is_named_as_identifier(table_.grid, position_);
    if (key == "id" || (is_named && tally.novelty() > (key == "index" ? 0.99 : 0.5)))
      return ColumnRole::identifier;
    if (type == ColumnType::whole) return is_row_number() ? ColumnRole::identifier : ColumnRole::input;
    const bool is_long = survey_.filled >= rows_to_judge;
    if (tally.novelty() > 0.5 && tally.mean_words() >= (is_long ? 4.5 : 6)) return ColumnRole::free_text;
    const double enough = tally.counts().size() > max_categories ? 0.5 : 0.9;
    return (is_long || key.ends_with("name")) && tally.novelty() > enough ? ColumnRole::identifier
                                                                          : ColumnRole::input;
  }

  Column column(ColumnType type, const Tally& tally) const {
    Column column{.name = table_.layout->names[position_], .type = type, .layout = table_.layout};
    if (type == ColumnType::category) {
      set_categories(column, tally);
    } else if (type == ColumnType::boolean) {
      column.categories = boolean_spellings(tally, {"false", "true"});
    } else if (type == ColumnType::date) {
      const DateOrder order = table_.date_order(position_, nullptr).way;
      const Reading& days = order == DateOrder::month_first ? survey_.dates.second : survey_.dates.first;
      if (days.count > 0) column.origin = std::floor(days.min);
      if (survey_.dates.doubtful_row || survey_.dates.lean() != 0) column.date_order = order;
    } else {
      // Only where the values' spread is lost in their size, so that most numbers stay as they are.
      constexpr double far = 1e4;
      if (numbers_.count > 0 &&
          std::abs(numbers_.min) > far * std::max(1.0, (numbers_.max - numbers_.min) / 100))
        column.origin = std::floor(numbers_.min);
      column.decimal_mark = mark_;
      column.decimals = NumberStyle::of(survey_.examples, mark_).decimals;
    }
    return column;
  }

 private:
  /// As postcodes and account numbers have.
  bool has_even_width() const {
    return 2 * survey_.digit_codes > survey_.filled ||
           std::ranges::all_of(survey_.examples,
                               [&](const auto& text) { return text.size() == survey_.examples[0].size(); });
  }

  /// Years count up too, but not for long.
  bool is_row_number() const {
    const std::size_t rows = table_.grid.row_starts.size();
    const bool starts_low = numbers_.min == 0 || numbers_.min == 1;
    return numbers_.counts_up && numbers_.count == rows && table_.grid.used_width > 1 &&
           rows >= (starts_low ? 1 : 25) * rows_to_judge;
  }

  static void set_categories(Column& column, const Tally& tally) {
    auto entries = tally.merged();
    column.folded = entries.size() > max_categories;
    if (column.folded) entries.resize(max_categories - 1);
    std::ranges::sort(entries, {}, [](const auto& entry) { return matching_key(entry.text); });
    for (auto& entry : entries) column.categories.push_back(std::move(entry.text));
    if (column.folded) column.categories.emplace_back("(other)");
  }

  const Table::Contents& table_;
  std::size_t position_;
  const Survey& survey_;
  char mark_;
  const Reading& numbers_;
};

void apply_options(const Table::Contents& table, const std::string& label, TableLayout& layout,
                   StatedTypes& types) {
  types.resize(table.grid.width);
  const auto locate = [&](const std::string& wanted) { return locate_column(table.grid, layout, wanted); };
  for (const auto& [wanted, type] : table.options.types) types[locate(wanted)] = type;
  for (const std::string& wanted : table.options.ignored) layout.roles[locate(wanted)] = ColumnRole::ignored;
  for (const std::string& wanted : table.options.identifiers)
    layout.roles[locate(wanted)] = ColumnRole::identifier;
  if (!label.empty()) layout.roles[locate(label)] = ColumnRole::label;
}

}  // namespace

void guess_columns(Table::Contents& table, const std::string& label, StatedTypes stated) {
  const Grid& grid = table.grid;
  const auto layout = std::make_shared<TableLayout>(TableLayout{!grid.header.empty(), distinct_names(grid),
                                                                std::vector(grid.width, ColumnRole::input),
                                                                table.options.gaps});
  table.layout = layout;
  apply_options(table, label, *layout, stated);
  table.stated_identifiers = positions_with(*layout, ColumnRole::identifier);

  std::vector<ColumnType> types(grid.width);
  std::vector<std::size_t> to_tally;
  for (const std::size_t j : positions_with(*layout, ColumnRole::input)) {
    const ColumnGuesser guesser(table, j);
    types[j] = stated[j].value_or(guesser.type());
    if (table.surveys[j].filled == 0) layout->roles[j] = ColumnRole::empty;
    if (guesser.needs_full_tally(types[j])) to_tally.push_back(j);
  }
  const std::vector<Tally> full_tallies = tally_columns(grid, to_tally);

  for (const std::size_t j : positions_with(*layout, ColumnRole::input)) {
    const auto tallied = std::ranges::lower_bound(to_tally, j);
    const Tally& tally = tallied != to_tally.end() && *tallied == j ? full_tallies[tallied - to_tally.begin()]
                                                                    : table.surveys[j].words;
    const ColumnGuesser guesser(table, j);
    if (!stated[j]) layout->roles[j] = guesser.role(types[j], tally);
    if (layout->roles[j] == ColumnRole::input) table.columns.push_back(guesser.column(types[j], tally));
  }
}

}  // namespace cda
