#include "io/text_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cda/error.h"
#include "core/text.h"
#include "data/table/tally.h"
#include "data/table/words.h"

namespace cda {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t max_bytes_per_row = 1024;
constexpr std::size_t spare_bytes = 1 << 20;

std::string read_text(InputStream& stream, const Rows& rows) {
  std::string bytes;
  std::string chunk(1 << 16, '\0');
  while (const std::size_t count = stream.read_some(chunk)) {
    bytes.append(chunk, 0, count);
    if (bytes.size() > rows.count() * max_bytes_per_row + spare_bytes) {
      throw InputError(fmt::format("{} is far too long for the labels of {} rows. Give one label a line.",
                                   stream.name(), rows.count()));
    }
  }
  stream.require_end();
  auto text = Transcoder("UTF-8").decode(std::move(bytes));
  if (!text || text->find('\0') != std::string_view::npos) {
    throw InputError(fmt::format(
        "{} is not UTF-8 text, .npy or IDX. Save it as UTF-8, with one label a line.", stream.name()));
  }
  if (text->starts_with(byte_order_mark)) text->erase(0, byte_order_mark.size());
  return std::move(*text);
}

Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    // A spreadsheet's empty columns leave separators at the end.
    lines.emplace_back(trimmed(line.substr(0, line.find_last_not_of(",; \t") + 1)));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  }
  return lines;
}

bool has_separator(const std::string& line) {
  bool in_quotes = false;
  for (const char letter : line) {
    if (letter == '"') in_quotes = !in_quotes;
    if (!in_quotes && (letter == ',' || letter == ';' || letter == '\t')) return true;
  }
  return false;
}

/// A table's lines would each pass for a class of their own.
void require_one_column(const InputStream& stream, const Lines& lines) {
  const auto is_single = [](const std::string& line) { return !line.empty() && !has_separator(line); };
  const auto first = std::find_if(lines.begin(), lines.end(), has_separator);
  if (first == lines.end() || std::any_of(first, lines.end(), is_single)) return;
  if (std::count_if(lines.begin(), first, is_single) > 1) return;  // One such line may be a header.
  throw InputError(fmt::format(
      "{} seems to have several columns: line {} has a comma, semicolon or tab. Keep one label a line, in "
      "double quotes if it holds one of those.",
      stream.name(), first - lines.begin() + 1));
}

void unquote(std::string& line) {
  if (line.size() < 2 || line.front() != '"' || line.back() != '"') return;
  std::string inside;
  for (std::size_t i = 1; i + 1 < line.size(); ++i) {
    inside += line[i];
    if (line[i] == '"' && line[i + 1] == '"') ++i;
  }
  line = trimmed(inside);
  if (line.empty()) line = "?";  // So pandas writes a missing label, which is never spacing.
}

std::optional<double> as_number(std::string_view label) {
  const auto number = parse_signed(label);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

bool is_number_or_gap(const std::string& label) {
  return as_number(label) || is_gap_word(label);
}

/// Spells a number as the array readers do, so that numpy.savetxt's "3.000e+00" is the class "3".
/// Plain digits are kept: they may be a code such as "007", or too many for a double.
void respell_number(std::string& label) {
  const auto number = as_number(label);
  if (!number) {
    label.clear();
  } else if (label.find_first_not_of("-0123456789") != std::string_view::npos) {
    label = *number == 0 ? "0" : fmt::to_string(*number);
  }
}

/// As in a table, "NA" is a class only among codes like it, and a rare spelling joins the usual one.
void respell_words(Lines& lines) {
  Tally words;
  for (const std::string& label : lines) {
    if (!is_gap_word(label)) words.add(label);
  }
  const Lines usual = words.texts();
  const CategoryIndex classes(usual);
  TextMap<std::string> spellings;
  for (const std::string& label : std::set(lines.begin(), lines.end())) {
    const auto index = label.size() > 1 ? classes.find(label) : std::nullopt;
    const bool is_gap = is_gap_word(label) && !is_value_among(label, usual);
    spellings[label] = is_gap ? "" : index ? usual[*index] : label;
  }
  for (std::string& label : lines) label = spellings.at(label);
}

Lines::const_iterator first_filled(const Lines& lines) {
  return std::ranges::find_if(lines, [](const auto& line) { return !line.empty(); });
}

bool are_numbers(std::span<const std::string> lines) {
  return std::ranges::all_of(lines, is_number_or_gap) &&
         std::ranges::any_of(lines, [](const auto& line) { return as_number(line).has_value(); });
}

void drop_header_above_numbers(Lines& lines) {
  const auto first = first_filled(lines);
  if (first != lines.end() && !is_number_or_gap(*first) && are_numbers({first + 1, lines.cend()}))
    lines.erase(lines.begin(), first + 1);
}

/// A first word that never recurs, though the others do.
bool may_have_header(const Lines& lines) {
  const auto first = first_filled(lines);
  return first != lines.end() && !is_number_or_gap(*first) && std::ranges::count(lines, *first) == 1 &&
         2 * std::set(lines.begin(), lines.end()).size() <= lines.size();
}

/// A blank line is a missing label, unless the count shows that it is only spacing. A header makes up for one
/// missing label, so there the count shows nothing.
void drop_spacing(Lines& lines, std::size_t rows) {
  const std::size_t filled = lines.size() - std::ranges::count(lines, "");
  if (filled == rows && may_have_header(lines)) return;
  if (filled >= rows) std::erase(lines, "");
  while (lines.size() > rows && lines.back().empty()) lines.pop_back();
}

}  // namespace

Labels read_text_labels(InputStream& stream, const Rows& rows) {
  Lines lines = split_lines(read_text(stream, rows));
  require_one_column(stream, lines);
  std::for_each(lines.begin(), lines.end(), unquote);
  drop_header_above_numbers(lines);
  drop_spacing(lines, rows.count());
  if (lines.size() != rows.count()) {
    const std::string advice =
        lines.size() > rows.count()
            ? fmt::format(" A blank line counts. If '{:.40}' is a header or a title, delete it.", lines[0])
            : "";
    throw InputError(fmt::format("{} has {} labels, but {} has {} rows. Give one line for each row.{}",
                                 stream.name(), lines.size(), rows.name(), rows.count(), advice));
  }
  if (are_numbers(lines)) {
    std::ranges::for_each(lines, respell_number);
  } else {
    respell_words(lines);
  }
  return Labels::from_text(lines);
}

}  // namespace cda
