#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace cda {

/// Markup, as opposed to text. Make it with `html`, so that no text is left unescaped.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

std::string as_markup(std::string_view text);
inline const std::string& as_markup(const Html& part) {
  return part.markup;
}
template <class Number>
requires std::is_arithmetic_v<Number> Number as_markup(Number number) {
  return number;
}

/// Fills the {} of a literal pattern: Html as it is, text escaped, and numbers as fmt writes them.
template <class... Parts>
Html html(const char* pattern, const Parts&... parts) {
  return {fmt::format(fmt::runtime(pattern), as_markup(parts)...)};
}

}  // namespace cda
