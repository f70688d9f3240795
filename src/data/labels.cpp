#include "cda/labels.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "cda/error.h"
#include "data/table/words.h"

namespace cda {
namespace {

std::optional<double> as_number(const std::string& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && std::isfinite(value);
  return is_number ? std::optional(value) : std::nullopt;
}

std::map<std::string, int> code_of_each(const std::vector<std::string>& classes) {
  std::map<std::string, int> codes;
  for (const std::string& name : classes) codes.emplace(name, codes.size());
  return codes;
}

/// The class of that name, or else the only one that matches it as a table's categories do. Single letters
/// never do.
std::optional<int> find_class(const std::vector<std::string>& classes, const std::string& name) {
  auto found = std::ranges::find(classes, name);
  if (found == classes.end() && name.size() > 1) {
    const std::string key = matching_key(name);
    if (std::ranges::count(classes, key, matching_key) == 1)
      found = std::ranges::find(classes, key, matching_key);
  }
  return found == classes.end() ? std::nullopt : std::optional(static_cast<int>(found - classes.begin()));
}

}  // namespace

Labels Labels::from_text(std::span<const std::string> texts) {
  std::set<std::string> distinct(texts.begin(), texts.end());
  distinct.erase("");
  Labels labels{.classes = {distinct.begin(), distinct.end()}};
  if (std::all_of(distinct.begin(), distinct.end(), as_number)) {
    std::stable_sort(labels.classes.begin(), labels.classes.end(),
                     [](const auto& a, const auto& b) { return as_number(a) < as_number(b); });
  }
  const auto codes = code_of_each(labels.classes);
  for (const std::string& text : texts) labels.codes.push_back(text.empty() ? missing : codes.at(text));
  return labels;
}

void Labels::validate() const {
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (codes[row] >= missing && std::cmp_less(codes[row], classes.size())) continue;
    throw InputError(fmt::format("row {} has class code {}, but there are {} classes. Count them from 0.",
                                 row + 1, codes[row], classes.size()));
  }
}

bool Labels::is_quantity() const {
  constexpr std::size_t few = 20;
  constexpr std::size_t many = 100;
  const std::size_t rows = codes.size() - std::ranges::count(codes, missing);
  if (classes.size() <= few && (classes.size() < 5 || 4 * classes.size() < 3 * rows)) return false;
  if (classes.size() > many && 3 * classes.size() > rows) return true;
  std::vector<double> values;
  for (const std::string& name : classes) {
    if (const auto value = as_number(name)) values.push_back(*value);
  }
  if (10 * values.size() < 9 * classes.size()) return false;
  if (std::ranges::any_of(values, [](double x) { return x != std::floor(x); })) return true;
  const auto [least, greatest] = std::ranges::minmax(values);
  const bool are_numbered =
      (least == 0 || least == 1) && greatest - least < 1.02 * static_cast<double>(values.size());
  return !are_numbered && values.size() > few && (values.size() > 2 * few || 2 * values.size() > rows);
}

void Labels::require_classes() const {
  if (!is_quantity()) return;
  throw InputError(
      fmt::format("the labels have {} different values, from '{}' to '{}', so they are a quantity and no "
                  "classes. Regress on "
                  "them, or group them into a few. If they are classes, number them from 0 on.",
                  classes.size(), classes.front(), classes.back()));
}

Labels Labels::select(std::span<const std::size_t> rows) const {
  Labels selected{.classes = classes};
  for (const std::size_t row : rows) selected.codes.push_back(codes.at(row));
  return selected;
}

Labels Labels::renamed(const std::vector<std::pair<std::string, std::string>>& new_names) const {
  validate();
  std::vector<std::string> names = classes;
  for (const auto& [old_name, new_name] : new_names) {
    if (const auto code = find_class(classes, old_name)) names[*code] = new_name;
  }
  const Labels of_classes = from_text(names);
  Labels result{codes, of_classes.classes};
  for (int& code : result.codes) code = code == missing ? missing : of_classes.codes[code];
  return result;
}

Labels Labels::recoded(const std::vector<std::string>& known_classes) const {
  validate();
  auto known = code_of_each(known_classes);
  Labels result{codes, known_classes};
  std::set<std::string> unknown;
  for (int& code : result.codes) {
    if (code == missing) continue;
    if (const auto found = known.find(classes[code]); found != known.end()) {
      code = found->second;
    } else if (unknown.size() < 10) {
      const auto alike = find_class(known_classes, classes[code]);
      if (alike) {
        known.emplace(classes[code], *alike);
      } else {
        unknown.insert(classes[code]);
      }
      code = alike.value_or(missing);
    }
  }
  if (!unknown.empty()) {
    throw InputError(
        fmt::format("the training labels never hold '{}'. Rename each with --label-map OLD=NEW, spell the "
                    "labels of both sets alike, or drop those rows.",
                    fmt::join(unknown, "', '")));
  }
  return result;
}

}  // namespace cda
