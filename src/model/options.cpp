#include "cda/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include <numeric>
#include "cda/error.h"
#include "model/config.h"
#include "model/option_table.h"

namespace cda {
namespace {

using OrderedJson = nlohmann::ordered_json;

template <class T>
constexpr bool is_list = false;
template <class T>
constexpr bool is_list<std::vector<T>> = true;

/// Forgives letter case, surrounding spaces, and underscores for hyphens.
std::string normalised(std::string_view text) {
  std::string result(text.substr(0, text.find_last_not_of(' ') + 1));
  result.erase(0, result.find_first_not_of(' '));
  for (char& c : result) c = c == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

template <class T>
T parse(std::string_view name, std::string_view given) {
  const std::string text = normalised(given);
  const auto refusal = [&](const auto& wanted) {
    return InputError(fmt::format("the option {} takes {}, not '{}'.", name, wanted, given));
  };
  T value{};
  if constexpr (is_list<T>) {
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = given.find(',', start);
      value.push_back(parse<typename T::value_type>(name, given.substr(start, end - start)));
    }
  } else if constexpr (std::is_enum_v<T>) {
    const Choices names = choices(value);
    const auto found = std::find(names.begin(), names.end(), text);
    if (found == names.end()) throw refusal(fmt::format("one of {}", fmt::join(names, ", ")));
    value = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, bool>) {
    if (text != "true" && text != "false") throw refusal("true or false");
    value = text == "true";
  } else {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) {
      throw refusal(std::is_integral_v<T> ? "whole numbers from 0 up" : "finite numbers");
    }
  }
  return value;
}

template <class T>
void describe_type(OptionInfo& info) {
  using Kind = OptionInfo::Kind;
  if constexpr (is_list<T>) {
    info.is_list = true;
    describe_type<typename T::value_type>(info);
  } else if constexpr (std::is_enum_v<T>) {
    info.kind = Kind::choice;
    for (const std::string_view choice : choices(T{})) info.choices.emplace_back(choice);
  } else if constexpr (!std::is_same_v<T, bool>) {
    info.kind = std::is_integral_v<T> ? Kind::integer : Kind::number;
  }
}

/// A JSON value as a flag would spell it, so that both go through one parser.
std::string as_text(const OrderedJson& value) {
  const auto item_text = [](const OrderedJson& item) -> std::string {
    if (item.is_structured()) return "[...]";
    return item.is_string() ? item.get<std::string>() : item.dump();
  };
  if (!value.is_array()) return item_text(value);
  std::vector<std::string> items;
  for (const OrderedJson& item : value) items.push_back(item_text(item));
  return fmt::format("{}", fmt::join(items, ","));
}

OrderedJson parse_object(std::string_view json) {
  OrderedJson object = OrderedJson::parse(json, nullptr, false);
  if (!object.is_object())
    throw InputError(R"(options must be a JSON object, such as {"noise": [0.3, 0.1]}.)");
  return object;
}

void set_options(Options& options, const OrderedJson& object) {
  for (const auto& [name, value] : object.items()) {
    if (!value.is_null()) set_option(options, name, as_text(value));
  }
}

}  // namespace

std::vector<OptionInfo> describe_options() {
  std::vector<OptionInfo> infos;
  const Config config;
  for_each_option(
      [&]<class T>(const char* name, const char* help, const T& /*field*/) {
        describe_type<T>(infos.emplace_back(OptionInfo{name, help}));
      },
      config);
  return infos;
}

void set_option(Options& options, std::string_view name, std::string_view text) {
  std::vector<std::string_view> names;
  bool found = false;
  for_each_option(
      [&]<class T>(const char* candidate, const char* /*help*/, std::optional<T>& field) {
        names.emplace_back(candidate);
        if (normalised(candidate) != normalised(name)) return;
        field = parse<T>(candidate, text);
        found = true;
      },
      options);
  if (!found) {
    throw InputError(
        fmt::format("there is no option '{}'. The options are {}.", name, fmt::join(names, ", ")));
  }
}

Options options_from_json(std::string_view json) {
  Options options;
  set_options(options, parse_object(json));
  return options;
}

std::vector<Options> layers_from_json(std::string_view json, const Options& common) {
  OrderedJson object = parse_object(json);
  const bool is_counted = !object["layers"].is_null();
  const OrderedJson entries = is_counted ? object["layers"] : OrderedJson(1);
  object.erase("layers");
  const std::size_t count =
      entries.is_array() ? entries.size() : parse<std::size_t>("layers", as_text(entries));
  require_layer_count(count);

  Options shared;
  set_options(shared, object);
  for_each_option(
      [](const char*, const char*, auto& field, const auto& given) { field = given ? given : field; }, shared,
      common);
  std::vector<Options> layers(count, shared);
  for (std::size_t i = 0; entries.is_array() && i < count; ++i) {
    if (!entries[i].is_object()) {
      throw InputError(
          fmt::format(R"(layer {} must be an object of options, such as {{"units": 500}}.)", i + 1));
    }
    set_options(layers[i], entries[i]);
  }
  if (is_counted && count < layers_of_best && layers[0].preset == Preset::best)
    throw InputError("the best preset has two layers. Give both, or take the fast preset for one.");
  return layers;
}

std::string to_json(const Config& config) {
  OrderedJson object;
  for_each_option(
      [&]<class T>(const char* name, const char* /*help*/, const T& field) {
        if constexpr (std::is_enum_v<T>) {
          object[name] = name_of(field);
        } else {
          object[name] = field;
        }
      },
      config);
  return object.dump();
}

std::vector<std::size_t> split_units(std::size_t total, std::vector<std::size_t> shares) {
  std::size_t shares_left = std::accumulate(shares.begin(), shares.end(), std::size_t{0});
  for (std::size_t& part : shares) {
    const std::size_t share = part;
    part = std::min(total, std::max<std::size_t>(total * share / shares_left, 1));
    total -= part;
    shares_left -= share;
  }
  return shares;
}

Config overridden(Config config, const Options& options) {
  for_each_option(
      [](const char*, const char*, auto& field, const auto& given) { field = given.value_or(field); }, config,
      options);
  return config;
}

Options as_options(const Config& config) {
  Options options;
  for_each_option([](const char*, const char*, auto& option, const auto& value) { option = value; }, options,
                  config);
  return options;
}

Config config_from_json(std::string_view json) {
  return overridden({.depth = 1, .members = 1}, options_from_json(json));
}

}  // namespace cda
