#pragma once

// What the text of a cell or of a column's name says, short of numbers and dates.

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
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

/// Blank, or a usual word for a gap. A few of those are values in some columns: see `is_value_among`.
bool is_gap_word(std::string_view cell);

/// Whether a gap word looks like one of a column's `others`, as "NA" does among "EU" and "AS".
bool is_value_among(std::string_view gap_word, std::span<const std::string> others);

/// The same for texts that differ only in how Unicode stores them, in spacing, by a last full stop, or as "1"
/// and "1.0" do.
std::string spelling_key(std::string_view text);
/// The same, and without regard to letter case.
std::string matching_key(std::string_view text);

/// The same for names of columns, in which spaces and underscores don't count either.
std::string name_key(std::string_view name);

/// An email address or a UUID.
bool is_personal_address(std::string_view cell);

/// True and false, yes and no, their initials, and 1 and 0.
std::optional<bool> read_boolean(std::string_view cell);
/// The other of the pair that `word` belongs to, in its letter case: "Yes" for "No".
std::string opposite_boolean(std::string_view word);

/// In quotes, and short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace cda
