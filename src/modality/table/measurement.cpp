#include "modality/table/measurement.h"

#include <array>

namespace cda {
namespace {

constexpr std::array noise_levels{0.03F, 0.15F, 0.3F, 0.6F,
                                  1.0F};  // In standard deviations. The first is none.
constexpr double odds_against_noise = 5;  // In nats.
constexpr float wild_density = 0.02F;     // So that one wrong cell doesn't pass for noise in all.

/// p_k ← p_k · N(x; mean_k, σ² + width_k² / 12). Returns the density of x.
float observe(Distribution& distribution, const Marginal& marginal, float x, float sigma) {
  return distribution.reweigh([&](std::size_t k) {
    const float width = (marginal.highs[k] - marginal.lows[k]) / marginal.spread;
    const float variance = sigma * sigma + width * width / 12;
    const float distance = (marginal.range().clip(x) - marginal.means[k]) / marginal.spread;
    return std::exp(-std::min(distance * distance / variance / 2, 40.0F)) / std::sqrt(6.283F * variance);
  });
}

}  // namespace

void remove_measurement_noise(const Conditionals& conditionals, const Conditionals::Predictions& predictions,
                              std::size_t i, std::span<float> row) {
  std::vector<std::pair<std::size_t, Distribution>> numbers;
  std::array<double, noise_levels.size()> evidence{odds_against_noise};
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (!conditionals.marginal(j).varies() || std::isnan(row[j])) continue;
    numbers.emplace_back(j, conditionals.distribution(predictions, i, j));
    for (std::size_t r = 0; r < noise_levels.size(); ++r) {
      Distribution posterior = numbers.back().second;
      evidence[r] +=
          std::log(wild_density + observe(posterior, conditionals.marginal(j), row[j], noise_levels[r]));
    }
  }
  const auto level = std::ranges::max_element(evidence) - evidence.begin();
  if (level == 0) return;
  for (auto& [j, distribution] : numbers) {
    observe(distribution, conditionals.marginal(j), row[j], noise_levels[level]);
    row[j] = distribution.estimate();
  }
}

}  // namespace cda
