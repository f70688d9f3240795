#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>

#include "cda/error.h"
#include "cda/search.h"

namespace cda {
namespace {

double seconds_in(std::string_view text) {
  const std::map<std::string_view, double> units{{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string_view rest = text.substr(end - text.data());
  if (rest.starts_with(' ')) rest.remove_prefix(1);
  const auto unit = units.find(rest);
  if (error != std::errc() || unit == units.end() || !std::isfinite(number * unit->second) || number <= 0) {
    throw InputError(
        fmt::format("the budget is '{}'. Give seconds above 0, or a time such as 90s, 10m or 1.5h.", text));
  }
  return number * unit->second;
}

std::vector<double> numbers_in(std::string_view name, std::string_view text) {
  Options parsed;
  try {
    set_option(parsed, "noise", text);
  } catch (const InputError&) {
    throw InputError(fmt::format("the option {} takes numbers such as 0.3,0.1, not '{}'.", name, text));
  }
  return *parsed.noise;
}

}  // namespace

void set_option(SearchOptions& options, std::string_view name, std::string_view text) {
  SearchGrid& grid = options.grid;
  if (name == "strategy") {
    if (text != "halving" && text != "paper")
      throw InputError(fmt::format("the option strategy takes halving or paper, not '{}'.", text));
    options.strategy = text == "paper" ? Strategy::paper : Strategy::halving;
  } else if (name == "budget") {
    options.budget = seconds_in(text);
  } else if (name == "levels") {
    grid.levels = numbers_in(name, text);
  } else if (name == "rates") {
    grid.rates = numbers_in(name, text);
  } else if (name == "pair_levels") {
    grid.pair_levels = numbers_in(name, text);
  } else if (name == "level_sets") {
    grid.level_sets.clear();
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = text.find('/', start);
      grid.level_sets.push_back(numbers_in(name, text.substr(start, end - start)));
    }
  } else {
    throw InputError(fmt::format(
        "a search has no option '{}'. It has strategy, budget, levels, rates, pair_levels and level_sets.",
        name));
  }
}

}  // namespace cda
