#include "train/schedule.h"

#include <algorithm>

#include "model/config.h"

namespace cda {
namespace {

/// One group for each block s, at level(s), which learns if learns(s).
template <class Level, class Learns>
Objective objective_of(const Config& config, const Level& level, const Learns& learns) {
  Objective objective;
  std::size_t first = 0;
  for (std::size_t s = 0; s < config.units.size(); first += config.units[s++]) {
    objective.groups.push_back(
        {first, config.units[s], level(s), config.independent_noise ? s : 0, learns(s)});
  }
  return objective;
}

/// Joins neighbours that are treated alike, so that they train as one plain autoencoder would, bit for bit.
Objective merged(const Objective& objective) {
  Objective result;
  for (const Group& group : objective.groups) {
    Group* last = result.groups.empty() ? nullptr : &result.groups.back();
    if (last != nullptr && last->level == group.level && last->stream == group.stream &&
        last->learns == group.learns) {
      last->count += group.count;
    } else {
      result.groups.push_back(group);
    }
  }
  return result;
}

Part whole(const Config& config) {
  return {0, total_units(config), 0};
}

auto own_level(const Config& config) {
  return [&config](std::size_t s) { return config.noise[s]; };
}

// Algorithm 1: in stage R, blocks s < R are frozen at ν_s, and blocks s ≥ R learn at ν_R.
Stage cascade(const Config& config, std::size_t r) {
  const auto level = [&](std::size_t s) { return config.noise[std::min(s, r)]; };
  return {whole(config), {merged(objective_of(config, level, [=](std::size_t s) { return s >= r; }))}};
}

// All blocks learn at once, each at its own level.
Stage joint(const Config& config) {
  return {whole(config), {merged(objective_of(config, own_level(config), [](std::size_t) { return true; }))}};
}

// The same objective, with one block learning at a time.
Stage alternating(const Config& config) {
  Stage stage{whole(config)};
  for (std::size_t turn = 0; turn < config.units.size(); ++turn) {
    stage.turns.push_back(objective_of(config, own_level(config), [=](std::size_t s) { return s == turn; }));
  }
  return stage;
}

// A plain autoencoder at ν_R: all units as one block, or block R with a decoder of its own.
Stage plain(const Config& config, std::size_t r, const Part& part) {
  return {part, {Objective{{{0, part.count, config.noise[r]}}}}};
}

Stage stage_of(const Config& config, std::size_t r) {
  if (config.schedule == Schedule::cascade) return cascade(config, r);
  if (config.schedule == Schedule::joint) return joint(config);
  if (config.schedule == Schedule::alternating) return alternating(config);
  if (config.schedule == Schedule::scheduled) return plain(config, r, whole(config));
  return plain(config, r,
               {std::accumulate(config.units.data(), &config.units[r], std::size_t{0}), config.units[r], r});
}

}  // namespace

std::vector<Stage> stages_of(const Config& config) {
  std::vector<Stage> stages;
  for (std::size_t r = 0; r < config.epochs.size(); ++r) stages.push_back(stage_of(config, r));
  return stages;
}

double ramp(std::uint64_t step, std::optional<std::uint64_t> steps) {
  constexpr double warm_up_steps = 50;
  const auto t = static_cast<double>(step);
  return std::min({1.0, (t + 1) / warm_up_steps, steps ? 3 * (1 - t / static_cast<double>(*steps)) : 1});
}

Objective validation_objective(const Config& config) {
  const auto level = [&](std::size_t s) {
    return config.schedule == Schedule::scheduled ? config.noise.back() : config.noise[s];
  };
  return objective_of(config, level, [](std::size_t) { return false; });
}

}  // namespace cda
