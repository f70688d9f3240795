#include "report/concatenation.h"
#include "core/product.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace cda {

// Ē_ij is the plain mean of the errors of the pairs at levels ν_i and ν_j.
std::optional<double> Concatenation::mean_error(std::size_t i, std::size_t j) const {
  const std::vector<double>& cell = errors(i, j);
  if (cell.empty()) return std::nullopt;
  return std::accumulate(cell.begin(), cell.end(), 0.0) / static_cast<double>(cell.size());
}

bool has_plain_blocks(const Model& model) {
  const Config& config = model.layers.front().config;
  return model.layers.size() == 1 && (config.noise.size() == 1 || config.schedule == Schedule::independent);
}

std::optional<Concatenation> concatenate(const std::vector<PlainAutoencoder>& autoencoders,
                                         const BlockProbe& probe, const Context& context) {
  // The order of the features means nothing to the probe, so each pair is fitted once.
  std::vector<std::pair<const PlainAutoencoder*, const PlainAutoencoder*>> pairs;
  std::map<double, std::size_t> place_of_level;
  for (const PlainAutoencoder& second : autoencoders) {
    place_of_level[second.level];
    for (const PlainAutoencoder* first = autoencoders.data(); first != &second; ++first) {
      if (first->features != second.features) pairs.emplace_back(first, &second);
    }
  }
  if (pairs.empty()) return std::nullopt;

  Concatenation result{.errors = {place_of_level.size(), place_of_level.size()}};
  for (auto& [level, place] : place_of_level) {
    place = result.levels.size();
    result.levels.push_back(level);
  }
  Progress progress{.task = "probing pairs", .total = pairs.size(), .unit = "probes"};
  context.report(progress);
  for (const auto& [first, second] : pairs) {
    const double error = probe.error({beside(first->features.training, second->features.training),
                                      beside(first->features.test, second->features.test)});
    const std::size_t i = place_of_level[first->level];
    const std::size_t j = place_of_level[second->level];
    result.errors(i, j).push_back(error);
    if (i != j) result.errors(j, i).push_back(error);
    ++progress.done;
    context.report(progress);
  }
  return result;
}

}  // namespace cda
