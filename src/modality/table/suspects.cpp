#include "modality/table/suspects.h"

#include <numeric>
#include <utility>

namespace cda {
namespace {

constexpr int suspect_rounds = 3;
constexpr double suspect_in_a_row = 0.01;  // How often a sound row has a suspect.

/// Of the `chosen` rows, as they now stand.
Conditionals::Predictions predictions_for(const Conditionals& conditionals, const Matrix& rows,
                                          std::span<const std::size_t> members,
                                          const std::vector<std::size_t>& chosen) {
  std::vector<std::size_t> own_members;
  for (const std::size_t i : chosen) own_members.push_back(members[i]);
  return conditionals.of_all(Rows(rows.values(), rows.cols()).select(chosen).to_matrix(), own_members);
}

}  // namespace

std::vector<Suspect> hide_suspects(const Conditionals& conditionals, Matrix& rows,
                                   std::span<const std::size_t> members) {
  const double threshold = std::min(0.001, suspect_in_a_row / static_cast<double>(rows.cols()));
  const Matrix given = rows;
  std::vector<std::vector<Suspect>> by_row(rows.rows());
  std::vector<std::size_t> open(rows.rows());
  std::iota(open.begin(), open.end(), std::size_t{0});
  std::vector<std::size_t> with_several;
  for (int round = 1; round <= suspect_rounds && !open.empty(); ++round) {
    const auto predictions = predictions_for(conditionals, rows, members, open);
    for (std::size_t n = 0; const std::size_t i : std::exchange(open, {})) {
      std::vector<Suspect> own;
      for (std::size_t j = 0; j < rows.cols(); ++j)
        own.push_back({i, j, conditionals.p_value(predictions, n, j, rows(i, j))});
      std::erase_if(own, [&](const Suspect& cell) { return cell.p_value >= threshold; });
      if (round == 2 && !own.empty()) with_several.push_back(i);
      if (own.size() > 1 && round < suspect_rounds) {
        own = {std::ranges::min(own, {}, &Suspect::p_value)};
        open.push_back(i);
      }
      for (const Suspect& cell : own) rows(i, by_row[i].emplace_back(cell).column) = NAN;
      ++n;
    }
  }

  // Of two cells that clash, the sound one may look the odder. It fits once the other is hidden too.
  const auto predictions = with_several.empty() ? Conditionals::Predictions()
                                                : predictions_for(conditionals, rows, members, with_several);
  for (std::size_t n = 0; const std::size_t i : with_several) {
    const std::size_t j = by_row[i].front().column;
    if (conditionals.p_value(predictions, n++, j, given(i, j)) < threshold) continue;
    rows(i, j) = given(i, j);
    by_row[i].erase(by_row[i].begin());
  }

  std::vector<Suspect> all;
  for (std::vector<Suspect>& own : by_row) {
    std::ranges::sort(own, {}, &Suspect::column);
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

}  // namespace cda
