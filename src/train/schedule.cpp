#include "train/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/autoencoder.h"
#include "model/config.h"
#include "model/network.h"

namespace cda {
namespace {

/// One group for each block s, at level(s), which learns if learns(s).
template <class Level, class Learns>
Objective objective_of(const Config& config, const Level& level, const Learns& learns) {
  Objective objective;
  std::size_t first = 0;
  for (std::size_t s = 0; s < config.units.size(); first += config.units[s++]) {
    objective.push_back({first, config.units[s], level(s), config.independent_noise ? s : 0, learns(s)});
  }
  return objective;
}

/// Joins neighbours that are treated alike, so that they train as one plain autoencoder would, bit for bit.
Objective merged(const Objective& objective) {
  Objective result;
  for (const Group& group : objective) {
    Group* last = result.empty() ? nullptr : &result.back();
    if (last != nullptr && last->level == group.level && last->stream == group.stream &&
        last->learns == group.learns) {
      last->count += group.count;
    } else {
      result.push_back(group);
    }
  }
  return result;
}

auto own_level(const Config& config) {
  return [&config](std::size_t s) { return config.noise[s]; };
}

std::vector<Objective> turns_of(const Config& config, std::size_t r) {
  std::vector<Objective> turns;
  switch (config.schedule) {
    case Schedule::cascade:  // Algorithm 1: in stage R, blocks s < R are frozen at ν_s, and blocks s ≥ R
                             // learn at ν_R.
      return {merged(objective_of(
          config, [&](std::size_t s) { return config.noise[std::min(s, r)]; },
          [=](std::size_t s) { return s >= r; }))};
    case Schedule::joint:  // All blocks learn at once, each at its own level.
      return {merged(objective_of(config, own_level(config), [](std::size_t) { return true; }))};
    case Schedule::alternating:  // The same objective, with one block learning at a time.
      for (std::size_t turn = 0; turn < config.units.size(); ++turn)
        turns.push_back(objective_of(config, own_level(config), [=](std::size_t s) { return s == turn; }));
      return turns;
    default:  // A plain autoencoder at ν_R: all units as one block, or block R with a decoder of its own.
      return {{{0, config.units[config.schedule == Schedule::independent ? r : 0], config.noise[r]}}};
  }
}

}  // namespace

TrainerOptions trainer_options(const Autoencoder& autoencoder, const std::string& name) {
  const Config& config = autoencoder.config;
  TrainerOptions options{.engine = {.noise = noise_of(autoencoder),
                                    .optimizer = config.optimizer,
                                    .momentum = config.momentum,
                                    .weight_decay = config.weight_decay,
                                    .average = config.average,
                                    .precision = config.precision,
                                    .batch_size = config.batch_size},
                         .learning_rate = config.learning_rate,
                         .rate_schedule = config.rate_schedule,
                         .switch_every = config.switch_every,
                         .validate_every = config.validate_every,
                         .early_stopping = config.early_stopping,
                         .patience = config.patience,
                         .stages_stand_alone = config.schedule == Schedule::independent,
                         .advice = config.loss == Loss::squared && autoencoder.transforms.empty()
                                       ? ", or bring large values into range with standardize"
                                       : ""};
  for (std::size_t r = 0; r < config.epochs.size(); ++r) {
    options.stages.push_back(
        {fmt::format("{}stage {} of {}", name, r + 1, config.epochs.size()),
         options.stages_stand_alone ? independent_block(autoencoder, r) : autoencoder.network,
         turns_of(config, r), config.epochs[r]});
  }
  return options;
}

Objective validation_objective(const Config& config) {
  const auto level = [&](std::size_t s) {
    return config.schedule == Schedule::scheduled ? config.noise.back() : config.noise[s];
  };
  return objective_of(config, level, [](std::size_t) { return false; });
}

}  // namespace cda
