#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cda/data.h"
#include "cda/error.h"
#include "core/random.h"

namespace cda {
namespace {

using Indices = std::vector<std::size_t>;

void require_one_for_each_row(std::size_t count, std::string_view what, const Rows& rows) {
  if (count == rows.count()) return;
  throw InputError(fmt::format("{} has {} rows but {} {}. Give one for each row.", rows.name(), rows.count(),
                               count, what));
}

/// For each class, its groups of rows in random order. A row without a group is one of its own.
std::map<int, std::vector<Indices>> groups_by_class(const Dataset& data, std::uint64_t seed) {
  std::map<std::int64_t, Indices> by_name;
  for (std::size_t row = 0; row < data.rows.count(); ++row) {
    by_name[data.groups.empty() ? static_cast<std::int64_t>(row) : data.groups[row]].push_back(row);
  }
  std::vector<Indices> groups;
  for (auto& [name, rows] : by_name) groups.push_back(std::move(rows));
  std::map<int, std::vector<Indices>> classes;
  for (const std::size_t i : Key(seed, Purpose::split).permutation(groups.size())) {
    classes[data.labels ? data.labels->codes[groups[i].front()] : 0].push_back(groups[i]);
  }
  return classes;
}

}  // namespace

void require_aligned(const Dataset& data) {
  if (data.labels) require_one_for_each_row(data.labels->codes.size(), "labels", data.rows);
  if (!data.groups.empty()) require_one_for_each_row(data.groups.size(), "groups", data.rows);
}

Dataset Dataset::select(const Indices& indices) const {
  require_aligned(*this);
  Dataset selected{.rows = rows.select(indices), .is_stretched = is_stretched};
  if (labels) selected.labels = labels->select(indices);
  for (std::size_t i = 0; !groups.empty() && i < indices.size(); ++i)
    selected.groups.push_back(groups[indices[i]]);
  return selected;
}

Split hold_out(const Dataset& data, double share, std::uint64_t seed) {
  if (!(share > 0 && share < 1)) {
    throw InputError(
        fmt::format("the share of rows to hold out is {}. Give more than 0 and less than 1.", share));
  }
  require_aligned(data);
  Split split;
  double owed = 0;  // Carries the rounding from class to class, so that small classes add up.
  for (const auto& [code, groups] : groups_by_class(data, seed)) {
    owed += share * static_cast<double>(groups.size());
    const long least = split.validation.empty() ? 1 : 0;
    const std::size_t held = std::min<std::size_t>(std::max(std::lround(owed), least), groups.size() - 1);
    owed -= static_cast<double>(held);
    for (std::size_t i = 0; i < groups.size(); ++i) {
      Indices& side = i < held ? split.validation : split.training;
      side.insert(side.end(), groups[i].begin(), groups[i].end());
    }
  }
  if (split.validation.empty()) {
    throw InputError(
        fmt::format("{} has too few rows to hold any out{}. Give more rows, or do without validation.",
                    data.rows.name(), data.labels ? " and keep one of each class" : ""));
  }
  std::ranges::sort(split.training);
  std::ranges::sort(split.validation);
  return split;
}

}  // namespace cda
