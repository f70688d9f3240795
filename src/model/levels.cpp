#include "cda/model.h"

namespace cda {

std::vector<double> trained_levels(const Layer& layer) {
  const Config& config = layer.config;
  const std::vector<std::size_t>& epochs = layer.kept_epochs.empty() ? config.epochs : layer.kept_epochs;
  std::vector<double> levels = config.noise;
  levels.resize(config.units.size());
  for (std::size_t r = 0; r < epochs.size(); ++r) {
    if (epochs[r] == 0) continue;
    if (config.schedule == Schedule::scheduled) levels[0] = config.noise[r];
    for (std::size_t s = r; config.schedule == Schedule::cascade && s < levels.size(); ++s)
      levels[s] = config.noise[r];
  }
  return levels;
}

}  // namespace cda
