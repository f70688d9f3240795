#include "tasks/table/structural_gaps.h"

#include <algorithm>
#include <cmath>

namespace cda {
namespace {

constexpr std::size_t least_explained = 10;
constexpr std::size_t most_votes = 32;
constexpr double largest_chance = 1e-9;

/// The value of `column` that most of some `gaps` have, if any has more than half: Boyer and Moore's vote.
float majority(const Matrix& rows, std::span<const std::size_t> gaps, std::size_t column) {
  float leader = NAN;
  std::size_t lead = 0;
  for (std::size_t n = 0; n < gaps.size(); n += 1 + gaps.size() / most_votes) {
    const float x = rows(gaps[n], column);
    if (std::isnan(x)) continue;
    if (lead == 0) leader = x;
    x == leader ? ++lead : --lead;
  }
  return leader;
}

/// How many rows meet the rule, or 0 if one of them has a value in `column`.
std::size_t explained_by(const Matrix& rows, std::size_t column, const StructuralGap& rule) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    if (rows(i, rule.column) != rule.value) continue;
    if (!std::isnan(rows(i, column))) return 0;
    ++count;
  }
  return count;
}

}  // namespace

std::vector<std::optional<StructuralGap>> structural_gaps(const Matrix& rows) {
  std::vector<std::optional<StructuralGap>> rules(rows.cols());
  for (std::size_t j = 0; j < rows.cols(); ++j) {
    std::vector<std::size_t> gaps;
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      if (std::isnan(rows(i, j))) gaps.push_back(i);
    }
    const double gap_share = static_cast<double>(gaps.size()) / static_cast<double>(rows.rows());
    std::size_t most = std::max(least_explained, (gaps.size() + 1) / 2) - 1;
    for (std::size_t k = 0; gaps.size() >= least_explained && k < rows.cols(); ++k) {
      const StructuralGap rule{k, majority(rows, gaps, k)};
      const std::size_t count = std::isnan(rule.value) ? 0 : explained_by(rows, j, rule);
      if (count <= most || std::pow(gap_share, count) > largest_chance) continue;
      most = count;
      rules[j] = rule;
    }
  }
  return rules;
}

}  // namespace cda
