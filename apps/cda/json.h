#pragma once

#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace cda::cli {

/// A JSON value, held as its text. It keeps nlohmann/json, which is slow to compile, out of the commands.
class Json {
 public:
  Json() = default;
  Json(const std::string& text);

  template <class Number>
  requires std::is_arithmetic_v<Number> Json(Number number)
      : text_(std::isfinite(number) ? fmt::format("{}", number) : "null") {}

  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  template <class T>
  Json(const std::vector<T>& items) : Json(array({items.begin(), items.end()})) {}

  static Json array(const std::vector<Json>& items);
  static Json object(std::initializer_list<std::pair<std::string, Json>> members);
  /// `text` is JSON already.
  static Json verbatim(std::string text);

  std::string indented() const;

 private:
  std::string text_ = "null";
};

}  // namespace cda::cli
