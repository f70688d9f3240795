#include "report/html.h"

namespace cda {

std::string as_markup(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  std::string markup;
  for (const char c : text) {
    markup += special.find(c) == std::string_view::npos ? std::string{c} : fmt::format("&#{:d};", c);
  }
  return markup;
}

}  // namespace cda
