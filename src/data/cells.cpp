#include "cda/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cda/error.h"
#include "cda/text.h"

namespace cda {
namespace {

bool could_be_counts(const CountsCandidate& candidate) {
  return std::ranges::all_of(candidate.values, [](float x) { return x >= 0 && x == std::trunc(x); });
}

/// The lower, the likelier that whole numbers under this name are the raw counts.
int rank_of(const std::string& name) {
  const std::string word = lower_case(name);
  if (name == "X" || word == "counts") return name == "X" ? 0 : 1;
  if (word.find("count") != word.npos || word.find("umi") != word.npos) return 2;
  return word == "raw" ? 3 : 4;
}

}  // namespace

CountsChoice choose_counts(const std::vector<CountsCandidate>& candidates, const std::string& wanted,
                           const std::string& name) {
  std::vector<std::string> names;
  std::vector<std::pair<int, std::size_t>> ranked;
  for (const CountsCandidate& candidate : candidates) {
    if (candidate.name == wanted) return {names.size()};
    if (could_be_counts(candidate)) ranked.emplace_back(rank_of(candidate.name), names.size());
    names.push_back(candidate.name);
  }
  std::ranges::sort(ranked);
  const bool is_unclear = ranked.size() > 1 && ranked[0].first == ranked[1].first;
  if (wanted.empty() && ranked.empty()) {
    throw InputError(
        fmt::format("{} has no matrix of whole counts: there are fractions, negative values or NaN in {}. "
                    "Give the raw counts, from before normalising. If these are counts, name them with "
                    "--counts-layer or counts_layer.",
                    name, fmt::join(names, ", ")));
  }
  if (!wanted.empty() || is_unclear) {
    throw InputError(fmt::format(
        "{} has {}. Name the raw counts with --counts-layer or counts_layer, from: {}.", name,
        wanted.empty() ? "several layers that could be the counts" : fmt::format("no layer '{}'", wanted),
        fmt::join(names, ", ")));
  }
  const std::size_t index = ranked[0].second;
  return {index, names[index] == "X"
                     ? ""
                     : fmt::format("the main matrix of {} holds no raw counts, so those in '{}' are used.",
                                   name, names[index])};
}

std::vector<std::size_t> columns_for_layer(const ColumnNames& of_counts, const ColumnNames& of_x) {
  const auto keys = of_counts.ids.empty() || of_x.ids.empty() ? &ColumnNames::names : &ColumnNames::ids;
  std::multimap<std::string_view, std::size_t> unclaimed;
  for (const std::string& gene : of_counts.*keys) unclaimed.emplace(gene, unclaimed.size());
  std::vector<std::size_t> columns;
  for (const std::string& gene : of_x.*keys) {
    const auto found = unclaimed.lower_bound(gene);
    if (of_counts.names.empty()) {
      columns.push_back(columns.size());
    } else if (found == unclaimed.end() || found->first != gene) {
      throw InputError(
          fmt::format("raw lacks the gene '{}' of X, so no layer fits. Denoise raw.to_adata().", gene));
    } else {
      columns.push_back(unclaimed.extract(found).mapped());
    }
  }
  return columns;
}

std::string obs_column(const std::string& wanted, const std::vector<std::string>& columns,
                       const std::string& name) {
  if (std::ranges::count(columns, wanted) > 0) return wanted;
  const auto is_alike = [&](const std::string& column) { return lower_case(column) == lower_case(wanted); };
  if (std::ranges::count_if(columns, is_alike) == 1) return *std::ranges::find_if(columns, is_alike);
  throw InputError(fmt::format("obs of {} has no column '{}'.{} Its columns are: {}.", name, wanted,
                               did_you_mean(wanted, columns), fmt::join(columns, ", ")));
}

}  // namespace cda
