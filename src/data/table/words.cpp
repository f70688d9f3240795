#include "data/table/words.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "cda/error.h"
#include "core/text.h"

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

bool is_small(char letter) {
  return letter >= 'a' && letter <= 'z';
}

/// Whether `text` is in the case of `word`: all small, all capitals, or a capital and then small letters.
/// Digits suit any case.
bool has_case_of(std::string_view word, std::string_view text) {
  const auto is_like = [](char model, char letter) {
    return is_digit(letter) || (is_capital(model) ? is_capital : is_small)(letter);
  };
  return !is_digit(text[0]) && is_like(word[0], text[0]) &&
         std::ranges::all_of(text.substr(1), [&](char letter) { return is_like(word[1], letter); });
}

/// Composed characters, with plain spaces, dashes and apostrophes, and without invisible marks.
std::string normalized(std::string_view text, int more_options) {
  constexpr int options =
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_IGNORE | UTF8PROC_LUMP | UTF8PROC_STRIPCC;
  utf8proc_uint8_t* bytes = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                 &bytes, static_cast<utf8proc_option_t>(options | more_options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) throw InputError("a name or a cell is not UTF-8 text. Convert it to that encoding.");
  return {bytes, bytes + size};
}

std::string key_of(std::string_view text, int more_options) {
  std::string key;
  for (const char letter : normalized(text, more_options)) {
    if (letter != ' ' || (!key.empty() && key.back() != ' ')) key += letter;
  }
  if (key.ends_with(' ')) key.pop_back();
  if (key.size() > 1 && key.ends_with('.')) key.pop_back();
  // pandas writes whole numbers so once their column has a gap.
  if (key.size() > 2 && key.ends_with(".0") && key.find_first_not_of("-0123456789") == key.size() - 2)
    key.resize(key.size() - 2);
  return key;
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

bool is_value_among(std::string_view gap_word, std::span<const std::string> others) {
  // Programs write "nan", "NaN", "null" and "NULL", so those are never values.
  const bool is_name = gap_word == "Nan" || gap_word == "Nat" || gap_word == "Null";
  constexpr std::array<std::string_view, 6> codes{"NA", "Na", "na", "NAN", "NAT", "nat"};
  if (!is_name && std::ranges::count(codes, gap_word) == 0) return false;
  if (is_name && others.size() < 10) return false;
  if (std::ranges::all_of(others, [](const auto& text) { return read_boolean(text).has_value(); }))
    return false;

  const auto is_alike = [&](const std::string& text) {
    if (text.empty()) return false;
    if (gap_word == "Na") return text.size() <= 4 && is_capital(text[0]);  // As K, Cl and SO4 are.
    return text.size() <= (is_name            ? 20
                           : gap_word == "NA" ? 5
                                              : gap_word.size()) &&
           has_case_of(gap_word, text);
  };
  // LOW and HIGH are words, and A and B grades. Only its own length, or a region, shows a list of codes.
  const auto shows_codes = [&](const std::string& text) {
    return is_alike(text) && (is_name || gap_word == "Na" || text.size() == gap_word.size() ||
                              text == "EMEA" || text == "APAC" || text == "LATAM" || text == "EUR");
  };
  return std::ranges::any_of(others, shows_codes) &&
         4 * std::ranges::count_if(others, is_alike) >= 3 * std::ssize(others);
}

std::string spelling_key(std::string_view text) {
  return key_of(text, 0);
}

std::string matching_key(std::string_view text) {
  return key_of(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT);
}

std::string name_key(std::string_view name) {
  std::string key = matching_key(name);
  std::erase_if(key, [](char letter) { return letter == ' ' || letter == '_'; });
  return key;
}

bool is_personal_address(std::string_view cell) {
  const std::size_t at = cell.find('@');
  if (at != cell.npos) return at > 0 && cell.find('.', at) != cell.npos && cell.find(' ') == cell.npos;
  return cell.size() == 36 && std::ranges::count(cell, '-') == 4 &&
         cell.find_first_not_of("0123456789abcdefABCDEF-") == cell.npos;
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
