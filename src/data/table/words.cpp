#include "data/table/words.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>

#include "data/text.h"

namespace cda {
namespace {

constexpr std::array<std::string_view, 8> gap_words{"?", "na", "n/a", "nan", "null", "nat", "#n/a", "<na>"};
/// Each false, then its true.
constexpr std::array<std::string_view, 10> boolean_words{"false", "true", "no", "yes", "f",
                                                         "t",     "n",    "y",  "0",   "1"};

bool is_capital(char letter) {
  return letter >= 'A' && letter <= 'Z';
}

bool continues_character(char byte) {
  return (byte & 0xC0) == 0x80;
}

/// The alphabets that have letter case take two bytes a letter in UTF-8.
void append_small_letter(std::string& text, char first, char second) {
  static const auto unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", locale_t{});
  wint_t letter = (first & 0x1F) << 6 | (second & 0x3F);
  const wint_t small = unicode != locale_t{} ? towlower_l(letter, unicode) : letter;
  if (small >= 0x80 && small < 0x800) letter = small;  // A few would change their length.
  text += static_cast<char>(0xC0 | letter >> 6);
  text += static_cast<char>(0x80 | (letter & 0x3F));
}

std::size_t boolean_index(std::string_view word) {
  return std::ranges::find(boolean_words, matching_key(word)) - boolean_words.begin();
}

}  // namespace

bool is_gap_word(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.size() > 4 || is_digit(cell[0])) return false;
  return std::ranges::find(gap_words, lower_case(cell)) != gap_words.end();
}

std::string matching_key(std::string_view text) {
  std::string key;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_wide_space = text.substr(i).starts_with(no_break_space);
    if (is_wide_space || text[i] == ' ' || text[i] == '\t' || text[i] == '\r' || text[i] == '\n') {
      if (!key.empty() && key.back() != ' ') key += ' ';
      if (is_wide_space) ++i;
    } else if ((text[i] & 0xE0) == 0xC0 && i + 1 < text.size()) {
      append_small_letter(key, text[i], text[i + 1]);
      ++i;
    } else {
      key += is_capital(text[i]) ? static_cast<char>(text[i] + 'a' - 'A') : text[i];
    }
  }
  if (key.ends_with(' ')) key.pop_back();
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  // pandas writes whole numbers so once their column has a gap.
  if (key.size() > 2 && key.ends_with(".0") && key.find_first_not_of("-0123456789") == key.size() - 2)
    key.resize(key.size() - 2);
  return key;
}

std::optional<bool> read_boolean(std::string_view cell) {
  const std::size_t index = boolean_index(cell);
  return index < boolean_words.size() ? std::optional(index % 2 == 1) : std::nullopt;
}

std::string opposite_boolean(std::string_view word) {
  std::string opposite(boolean_words.at(boolean_index(word) ^ 1));
  for (std::size_t i = 0; i < opposite.size(); ++i) {
    if (is_capital(i == 0 ? word.front() : word.back())) opposite[i] += 'A' - 'a';
  }
  return opposite;
}

std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 40);
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  std::string shown(text.substr(0, size));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return in_quotes(size < text.size() ? shown.append("...") : shown);
}

}  // namespace cda
