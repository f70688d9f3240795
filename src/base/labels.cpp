#include "cda/labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "cda/error.h"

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

Labels Labels::select(std::span<const std::size_t> rows) const {
  Labels selected{.classes = classes};
  for (const std::size_t row : rows) selected.codes.push_back(codes.at(row));
  return selected;
}

Labels Labels::recoded(const std::vector<std::string>& known_classes) const {
  const auto known = code_of_each(known_classes);
  Labels result{codes, known_classes};
  std::set<std::string> unknown;
  for (int& code : result.codes) {
    if (code == missing) continue;
    if (const auto found = known.find(classes[code]); found != known.end()) {
      code = found->second;
    } else if (unknown.size() < 10) {
      unknown.insert(classes[code]);
    }
  }
  if (!unknown.empty()) {
    throw InputError(fmt::format(
        "the training labels never hold '{}'. Spell the labels of both sets alike, or drop those rows.",
        fmt::join(unknown, "', '")));
  }
  return result;
}

}  // namespace cda
