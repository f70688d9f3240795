#pragma once

// What the text of a cell or of a column's name says, short of numbers and dates.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace cda {

struct TextHash {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

/// A map that a view can look up without being copied.
template <class T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

constexpr std::string_view no_break_space = "\u00A0";

inline bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

inline bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

bool is_gap_word(std::string_view cell);

/// The same for texts that differ only in letter case, in spacing, by a last full stop, or as "1" and "1.0"
/// do.
std::string matching_key(std::string_view text);

/// True and false, yes and no, their initials, and 1 and 0.
std::optional<bool> read_boolean(std::string_view cell);
/// The other of the pair that `word` belongs to, in its letter case: "Yes" for "No".
std::string opposite_boolean(std::string_view word);

/// In quotes, and short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace cda
