#include "base/phrases.h"

#include <fmt/format.h>

#include <algorithm>

namespace cda {

std::string with_commas(std::size_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string hyphenated(std::string name) {
  std::ranges::replace(name, '_', '-');
  return name;
}

}  // namespace cda
