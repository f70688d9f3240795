#include "cda/text.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace cda {
namespace {

struct CodePoint {
  std::uint32_t value;
  std::size_t size;  ///< In bytes.
};

/// Nothing unless `text` starts with valid UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t size = std::countl_one(lead);
  if (size == 0) return CodePoint{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;
  std::uint32_t value = lead & (0x7F >> size);
  for (const unsigned char byte : text.substr(1, size - 1)) {
    if (std::countl_one(byte) != 1) return std::nullopt;
    value = value << 6 | (byte & 0x3F);
  }
  constexpr std::array<std::uint32_t, 5> least_of_size{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < least_of_size[size] || value > 0x10FFFF || is_surrogate) return std::nullopt;
  return CodePoint{value, size};
}

bool is_control(std::uint32_t value) {
  return value < 0x20 || (value >= 0x7F && value < 0xA0);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    if (text.starts_with("\r\n")) text.remove_prefix(1);
    const auto point = first_code_point(text);
    if (!point) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    } else if (is_control(point->value) && text[0] != '\n' && text[0] != '\t') {
      shown += fmt::format("\\u{:04x}", point->value);
    } else {
      shown += text.substr(0, point->size);
    }
    text.remove_prefix(point ? point->size : 1);
  }
  return shown;
}

}  // namespace cda
