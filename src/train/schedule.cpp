#include "train/schedule.h"

#include <algorithm>

namespace cda {
namespace {

/// Adds a block of units. Neighbours that are treated alike become one group, so that they train as the
/// plain autoencoder of their joint size would, bit for bit.
void add_block(Objective& objective, std::size_t units, double level, bool learns) {
  std::vector<Group>& groups = objective.groups;
  if (!groups.empty() && groups.back().level == level && groups.back().learns == learns) {
    groups.back().count += units;
    return;
  }
  const std::size_t first = groups.empty() ? 0 : groups.back().first + groups.back().count;
  groups.push_back({.first = first, .count = units, .level = level, .learns = learns});
}

}  // namespace

// Algorithm 1: in stage R, blocks s < R are frozen at ν_s, and blocks s ≥ R learn at ν_R.
std::vector<Stage> stages_of(const Config& config) {
  std::vector<Stage> stages(config.noise.size());
  for (std::size_t r = 0; r < stages.size(); ++r) {
    stages[r].epochs = config.epochs[r];
    for (std::size_t s = 0; s < config.units.size(); ++s) {
      add_block(stages[r].objective, config.units[s], config.noise[std::min(s, r)], s >= r);
    }
  }
  return stages;
}

}  // namespace cda
