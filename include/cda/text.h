#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace cda {

/// The text as a terminal may be shown it. Line ends and tabs stay. Any other control code is spelt as in
/// JSON, such as \u001b, so that JSON keeps its meaning. A byte that is not UTF-8 is spelt such as \x9b.
std::string printable(std::string_view text);

/// Such as "60,000".
std::string with_commas(std::size_t number);
/// Such as "1 row" or "60,000 rows".
std::string counted(std::size_t number, std::string_view noun);
/// An option's name as the command spells it: "batch_size" is "batch-size".
std::string hyphenated(std::string name);

/// " Did you mean 'x'?", with the known word that `word` is a likely slip for, or else nothing.
std::string did_you_mean(std::string_view word, std::span<const std::string> known);

/// Changes only ASCII letters.
std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
/// The number that the whole of `text` spells, if any.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace cda
