#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(ordered_json& json, const std::optional<T>& value) {
    if (value) json = *value;
  }
};

namespace cda::cli {

using Json = nlohmann::ordered_json;

/// A path need not be UTF-8.
inline std::string text_of(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cda::cli
