#include "modality/table/suspects.h"

#include <numeric>
#include <utility>

namespace cda {
namespace {

constexpr int suspect_rounds = 3;
constexpr double suspect_in_a_row = 0.01;  // How often a sound row has a suspect.

}  // namespace

std::vector<Suspect> hide_suspects(const Conditionals& conditionals, Matrix& rows,
                                   std::span<const std::size_t> members) {
  const double threshold = std::min(0.001, suspect_in_a_row / static_cast<double>(rows.cols()));
  std::vector<Suspect> all;
  std::vector<std::size_t> open(rows.rows());
  std::iota(open.begin(), open.end(), std::size_t{0});
  for (int round = 1; round <= suspect_rounds && !open.empty(); ++round) {
    std::vector<std::size_t> own_members;
    for (const std::size_t i : open) own_members.push_back(members[i]);
    const auto predictions =
        conditionals.of_all(Rows(rows.values(), rows.cols()).select(open).to_matrix(), own_members);
    for (std::size_t n = 0; const std::size_t i : std::exchange(open, {})) {
      std::vector<Suspect> own;
      for (std::size_t j = 0; j < rows.cols(); ++j)
        own.push_back({i, j, conditionals.p_value(predictions, n, j, rows(i, j))});
      std::erase_if(own, [&](const Suspect& cell) { return cell.p_value >= threshold; });
      if (own.size() > 1 && round < suspect_rounds) {
        own = {std::ranges::min(own, {}, &Suspect::p_value)};
        open.push_back(i);
      }
      for (const Suspect& cell : own) rows(i, all.emplace_back(cell).column) = NAN;
      ++n;
    }
  }
  std::ranges::sort(all, {}, [](const Suspect& cell) { return std::pair(cell.row, cell.column); });
  return all;
}

}  // namespace cda
