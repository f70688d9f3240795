#include "io/sparse/libsvm_or_table.h"

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "core/text.h"
#include "data/table/words.h"
#include "io/sparse/lines.h"

namespace cda {
namespace {

constexpr std::size_t sample_size = 1 << 18;

/// A word such as 3:15, which in a table would be a time, a score or a place on a chromosome.
struct Pair {
  std::size_t index = 0;
  bool could_be_time = false;
  bool is_padded = false;  ///< As 08:30, 8:05 and 8:15:30 are.
};

std::optional<Pair> pair_in(std::string_view word) {
  const std::size_t colon = word.find(':');
  const auto index = parse_number<std::size_t>(word.substr(0, colon));
  if (colon == word.npos || !index || !parse_signed(word.substr(word.rfind(':') + 1))) return std::nullopt;
  const std::string_view rest = word.substr(colon + 1);
  const std::string_view minutes = rest.substr(0, rest.find_first_of(":."));
  const bool could_be_time = minutes.size() == 2 && parse_number<unsigned>(minutes).value_or(60) < 60;
  const bool has_seconds = rest.size() > 4 && rest[2] == ':' && is_digit(rest[3]) && is_digit(rest[4]);
  return Pair{*index, could_be_time,
              could_be_time && (has_seconds || minutes[0] == '0' || (colon > 1 && word[0] == '0'))};
}

bool is_svmlight_field(std::string_view word) {
  return word.starts_with("qid:") || word.starts_with("sid:") || word.starts_with("cost:");
}

std::vector<std::string_view> words_of(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) words.push_back(word);
  return words;
}

/// What a line holds, whichever separator it has.
struct LineShape {
  std::size_t cells = 0;
  std::vector<Pair> pairs;
  bool has_text = false;
  bool could_be_row = false;  ///< It has pairs, and no text but its label.
  bool is_plain_row = false;  ///< Its label is numbers, and pairs alone follow, between spaces.

  bool has_rising_pairs() const {
    return std::ranges::adjacent_find(pairs, std::greater_equal(), &Pair::index) == pairs.end();
  }
};

LineShape shape_of(std::string_view line) {
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == ',' || letter == ';' || letter == '"'; }, ' ');
  LineShape shape;
  bool has_text_after_label = false;
  for (const std::string_view cell : words_of(spaced)) {
    if (const auto pair = pair_in(cell)) {
      shape.pairs.push_back(*pair);
    } else if (!parse_signed(cell) && !is_svmlight_field(cell)) {
      shape.has_text = true;
      has_text_after_label |= shape.cells > 0;
    }
    ++shape.cells;
  }
  const auto words = words_of(line);
  const auto is_entry = [](std::string_view word) { return pair_in(word) || is_svmlight_field(word); };
  shape.could_be_row = !shape.pairs.empty() && !has_text_after_label;
  shape.is_plain_row = shape.could_be_row && !shape.has_text && words.size() > 1 &&
                       std::all_of(words.begin() + 1, words.end(), is_entry);
  return shape;
}

/// Without comments, and without the lines of one label, which say nothing either way.
std::vector<LineShape> first_lines(InputStream& stream) {
  std::string sample(stream.peek(sample_size));
  if (sample.size() == sample_size) sample.erase(sample.find_last_of(" \t\r\n") + 1);  // A word cut short.
  // This leaves the digits of UTF-16 too, which the reader then refuses by name.
  std::erase_if(sample, [](unsigned char byte) { return byte == 0 || byte > '~'; });
  std::vector<LineShape> lines;
  for (std::string_view rest = sample; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    LineShape shape = shape_of(line.substr(0, line.find('#')));
    if (shape.cells > 1 || !shape.pairs.empty()) lines.push_back(std::move(shape));
  }
  return lines;
}

bool holds_for_most(const std::vector<LineShape>& lines, const auto& test) {
  return 2 * std::ranges::count_if(lines, test) > std::ssize(lines);
}

bool holds_for_every_pair(const std::vector<LineShape>& lines, const auto& test) {
  return std::ranges::all_of(lines,
                             [&](const LineShape& line) { return std::ranges::all_of(line.pairs, test); });
}

}  // namespace

LooksLike look_of_lines(InputStream& stream) {
  const std::vector<LineShape> lines = first_lines(stream);
  // Most lines will do, so that a fault in one is named rather than making the file a table.
  if (!holds_for_most(lines, &LineShape::could_be_row)) return LooksLike::table;
  const bool are_lists =
      std::ranges::all_of(lines, &LineShape::has_rising_pairs) &&
      std::ranges::any_of(lines, [](const LineShape& line) { return line.pairs.size() > 1; });
  if (!are_lists && !holds_for_most(lines, &LineShape::is_plain_row)) return LooksLike::table;

  const bool are_times = holds_for_every_pair(lines, &Pair::could_be_time);
  if (const LineShape& top = lines.front(); top.has_text && top.pairs.empty()) {
    const bool names_each_cell = top.cells >= std::ranges::max(lines, {}, &LineShape::cells).cells;
    if (names_each_cell || are_times || !are_lists) return LooksLike::table;
  }
  if (!are_times) return LooksLike::libsvm;
  if (!holds_for_every_pair(lines, std::not_fn(&Pair::is_padded))) return LooksLike::table;
  const auto starts_at_one = [](const LineShape& line) {
    return !line.pairs.empty() && line.pairs[0].index <= 1;
  };
  const bool are_hours = holds_for_every_pair(lines, [](const Pair& pair) { return pair.index <= 24; });
  if (are_lists && (!are_hours || holds_for_most(lines, starts_at_one))) return LooksLike::libsvm;
  return holds_for_most(lines, &LineShape::is_plain_row) ? LooksLike::either : LooksLike::table;
}

}  // namespace cda
