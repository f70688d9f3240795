#include "io/csv/dialect.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "cda/error.h"
#include "core/text.h"
#include "data/table/dates.h"
#include "data/table/numbers.h"
#include "data/table/words.h"

namespace cda {
namespace {

constexpr std::size_t sample_lines = 200;
constexpr std::size_t sample_cells = 200'000;

/// The first lines that are not blank, as one separator splits them.
struct Sample {
  Sample(const Grid& grid, std::size_t offset, char separator_tried) : separator(separator_tried) {
    for (std::size_t cells = 0;
         offset < grid.text.size() && lines.size() < sample_lines && cells < sample_cells;) {
      Record& line = lines.emplace_back();
      line.split(grid.text, offset, separator);
      offset = line.end;
      cells += line.extent();
      if (line.extent() == 0 && line.written[0].empty()) lines.pop_back();
    }
    // Lines of one cell above the first of several are titles, which have no say.
    const auto first = std::ranges::find_if(lines, [](const Record& line) { return line.cells.size() > 1; });
    std::map<std::size_t, std::size_t> counts;
    for (auto line = first; line != lines.end(); ++line) {
      if (++counts[line->cells.size()] < agreeing) continue;
      width = line->cells.size();
      agreeing = counts[width];
    }
    if (static_cast<std::size_t>(first - lines.begin()) > 5 * agreeing) width = 1;
    if (width == 1 && first == lines.begin() && lines.size() == 2) width = first->cells.size();
  }

  double share_of_numbers() const {
    const auto& cells = lines.back().cells;
    return static_cast<double>(std::ranges::count_if(cells, is_number)) / static_cast<double>(cells.size());
  }

  char separator;
  std::deque<Record> lines;
  std::size_t width = 1;     ///< The usual number of cells.
  std::size_t agreeing = 0;  ///< How many lines have it.
};

char guess_separator(const Grid& grid, std::size_t offset, bool may_be_spaced) {
  char best = ',';
  std::pair<std::size_t, double> best_score;
  for (const char separator : {'\t', ';', ',', '|'}) {
    const Sample sample(grid, offset, separator);
    if (sample.width == 1) continue;
    if (const std::pair score(sample.agreeing, sample.share_of_numbers()); score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  // Columns that are lined up with spaces may have a tab here and there.
  const Sample spaced(grid, offset, ' ');
  const bool is_spaced =
      spaced.width > 1 && spaced.agreeing >= 2 * best_score.first && spaced.share_of_numbers() > 0.5;
  return may_be_spaced && is_spaced ? ' ' : best;
}

/// A name above "1,5" may as well be a title above two columns.
void refuse_lone_decimal_commas(const Grid& grid, const Sample& sample) {
  const auto& lines = sample.lines;
  if (sample.separator != ',' || sample.width != 2 || lines.size() < 2 || lines[0].cells.size() != 1) return;
  const auto text_of = [&](const Record& line) {
    return trimmed(std::string_view(grid.text).substr(line.start, line.end - line.start));
  };
  if (!std::all_of(lines.begin() + 1, lines.end(), [&](const Record& line) {
        return is_gap_word(text_of(line)) || read_number(text_of(line), ',');
      }))
    return;
  throw InputError(fmt::format(
      "{}, line {}: {} may be one number or two. Give --decimal , for one, or --separator , for two.",
      grid.name, grid.line_at(lines[1].start), excerpt(text_of(lines[1]))));
}

bool is_value(std::string_view cell) {
  return is_personal_address(cell) || is_number(cell) || WrittenDate::read(cell) ||
         (cell.size() > 1 && read_boolean(cell).has_value());
}

std::size_t filled_cells(const Record& line) {
  return line.cells.size() - std::ranges::count(line.cells, "");
}

/// Tells titles, the header and rows apart, by how each of the first lines differs from the later ones.
class HeadFinder {
 public:
  struct Head {
    std::size_t line = 0;  ///< The first below any titles.
    bool is_header = false;
  };

  explicit HeadFinder(const Sample& sample)
      : lines_(sample.lines), width_(sample.width), holds_values_(width_) {
    std::vector<int> balance(width_);
    for (std::size_t i = lines_.size() / 2; i < lines_.size(); ++i) {
      if (lines_[i].cells.size() != width_) continue;
      extent_ = std::max(extent_, lines_[i].extent());
      for (std::size_t j = 0; j < width_; ++j) {
        if (!is_gap_word(lines_[i].cells[j])) balance[j] += is_value(lines_[i].cells[j]) ? 1 : -1;
      }
    }
    for (std::size_t j = 0; j < width_; ++j) holds_values_[j] = balance[j] > 0;
  }

  Head find() const {
    // The fullest line that has words above values is the header.
    std::optional<std::size_t> header;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (!fits(lines_[i])) continue;
      const auto [values, words] = values_and_words(lines_[i]);
      if (values > words && !is_title(i)) break;
      if (words > 0 && (!header || filled_cells(lines_[i]) > filled_cells(lines_[*header]))) header = i;
    }
    if (header) return {*header, true};
    std::size_t first = 0;
    while (first + 1 < lines_.size() && is_title(first)) ++first;
    const auto [values, words] = values_and_words(lines_[first]);
    if (values > words) return {first, has_numbers_for_names(first)};
    const bool has_values = std::ranges::count(holds_values_, true) > 0;
    return {first, has_values && fits(lines_[first]) ? words > 0 : !repeats_below(first)};
  }

  /// R leaves the name above its row names out.
  bool lacks_first_name(const Record& header) const { return header.cells.size() + 1 == extent_; }

 private:
  bool fits(const Record& line) const { return line.extent() <= width_ && line.cells.size() >= extent_; }

  std::pair<std::size_t, std::size_t> values_and_words(const Record& line) const {
    std::pair<std::size_t, std::size_t> counts;
    for (std::size_t j = 0; j < std::min(width_, line.cells.size()); ++j) {
      if (holds_values_[j] && !is_gap_word(line.cells[j]))
        ++(is_value(line.cells[j]) ? counts.first : counts.second);
    }
    return counts;
  }

  bool is_title(std::size_t i) const {
    const Record& line = lines_[i];
    if (line.cells[0].empty() || is_value(line.cells[0])) return false;
    if (!fits(line))
      return line.cells[0].starts_with('#') || filled_cells(line) <= std::max<std::size_t>(1, width_ / 2);
    // A spreadsheet pads its titles with separators.
    const bool is_detail = line.extent() == 2 && (line.cells[0].ends_with(':') || holds_values_[0]);
    return line.extent() < extent_ && (line.extent() == 1 || is_detail) && !recurs(i, 0);
  }

  bool recurs(std::size_t i, std::size_t j) const {
    const std::string key = matching_key(lines_[i].cells[j]);
    return std::any_of(
        lines_.begin() + static_cast<std::ptrdiff_t>(i) + 1, lines_.end(),
        [&](const Record& line) { return j < line.cells.size() && matching_key(line.cells[j]) == key; });
  }

  /// Whether a line's words come again in most of the columns that repeat any.
  bool repeats_below(std::size_t i) const {
    int balance = 0;
    for (std::size_t j = 0; j < lines_[i].extent(); ++j) {
      if (lines_[i].cells[j] == "?") return true;
      std::set<std::string_view> seen;
      bool repeats = false;
      for (std::size_t k = i; k < lines_.size() && !repeats; ++k)
        repeats = j < lines_[k].cells.size() && !seen.insert(lines_[k].cells[j]).second;
      if (repeats) balance += recurs(i, j) ? 1 : -1;
    }
    return balance > 0;
  }

  /// The line's numbers, if they are whole and rise in equal steps.
  static std::vector<int> progression(const Record& line) {
    std::vector<int> numbers;
    for (const std::string_view cell : line.cells) {
      if (const auto number = parse_number<short>(cell))
        numbers.push_back(*number);
      else if (is_number(cell))
        return {};
    }
    for (std::size_t j = 1; j < numbers.size(); ++j) {
      if (numbers[j] <= numbers[j - 1] || numbers[j] - numbers[j - 1] != numbers[1] - numbers[0]) return {};
    }
    return numbers;
  }

  /// As pandas' 0, 1, 2, a run of years, or wavelengths do.
  bool has_numbers_for_names(std::size_t i) const {
    const std::vector<int> names = progression(lines_[i]);
    if (names.size() < 2 || i + 1 == lines_.size() || progression(lines_[i + 1]).size() == names.size())
      return false;
    const bool are_years = names.front() >= 1900 && names.back() <= 2100 && names[1] == names[0] + 1;
    const bool are_positions = names[0] == 0 && names[1] == 1 && (names.size() > 2 || !recurs(i, 0));
    return are_years || are_positions || names.size() >= 5;
  }

  const std::deque<Record>& lines_;
  std::size_t width_;
  std::size_t extent_ = 0;  // Less the blanks that all lines end in.
  std::vector<bool> holds_values_;
};

}  // namespace

std::size_t find_dialect(Grid& grid, const TableOptions& options, bool may_be_spaced) {
  constexpr std::string_view mark = "\uFEFF";
  std::size_t offset = grid.text.starts_with(mark) ? mark.size() : 0;
  std::optional<char> separator = options.separator;
  if (const auto hint = std::string_view(grid.text).substr(offset, 6);
      hint.starts_with("sep=") && hint.find_first_of("\r\n") == 5) {
    separator = separator.value_or(hint[4]);
    offset += hint.size();
  }
  grid.separator = separator ? *separator : guess_separator(grid, offset, may_be_spaced);
  if (!separator && options.decimal_mark == ',' && grid.separator == ',') {
    const Sample lone(grid, offset, ';');
    if (!lone.lines.empty() && is_number(lone.lines.back().cells[0])) grid.separator = ';';
  }

  Sample sample(grid, offset, grid.separator);
  if (sample.lines.empty()) throw InputError(fmt::format("{} is blank. Copy or save it again.", grid.name));
  if (!separator) refuse_lone_decimal_commas(grid, sample);
  for (Record& line : sample.lines) {
    grid.require_within_limits(line);
    grid.blank_gaps(line);
  }
  const HeadFinder finder(sample);
  const auto head = finder.find();
  Record first;  // Afresh, since a name may be one of the user's words for a gap.
  first.split(grid.text, sample.lines[head.line].start, grid.separator);
  grid.title_lines = head.line;
  grid.width = sample.width;
  if (!options.header.value_or(head.is_header)) return first.start;

  grid.header.assign(first.cells.begin(), first.cells.end());
  if (grid.header[0].starts_with("# ")) grid.header[0].erase(0, 2);  // As NumPy writes it.
  if (finder.lacks_first_name(first) && (first.written[0].starts_with('"') || grid.separator == '\t')) {
    grid.header.insert(grid.header.begin(), "");
  }
  grid.width = grid.header.size();
  return first.end;
}

}  // namespace cda
