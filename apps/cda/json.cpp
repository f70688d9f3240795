#include "json.h"

#include <nlohmann/json.hpp>

namespace cda::cli {

using nlohmann::ordered_json;

// A path need not be UTF-8.
Json::Json(const std::string& text)
    : text_(ordered_json(text).dump(-1, ' ', false, ordered_json::error_handler_t::replace)) {}

Json Json::array(const std::vector<Json>& items) {
  auto all = ordered_json::array();
  for (const Json& item : items) all.push_back(ordered_json::parse(item.text_));
  return verbatim(all.dump());
}

Json Json::object(std::initializer_list<std::pair<std::string, Json>> members) {
  auto all = ordered_json::object();
  for (const auto& [name, value] : members) all[name] = ordered_json::parse(value.text_);
  return verbatim(all.dump());
}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

std::string Json::indented() const {
  return ordered_json::parse(text_).dump(2);
}

}  // namespace cda::cli
