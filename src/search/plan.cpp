#include "search/plan.h"

#include <algorithm>

#include "model/config.h"

namespace cda {

std::vector<Trial> plan_round(const SearchSetup& setup, std::span<const Trial> trials, double seconds_left) {
  std::vector<Trial> round = setup.strategy == Strategy::paper ? plan_as_in_the_paper(setup, trials)
                                                               : plan_halving(setup, trials, seconds_left);
  for (std::size_t i = 0; i < round.size(); ++i) round[i].number = trials.size() + i + 1;
  return round;
}

std::vector<const Trial*> ranked(std::span<const Trial> trials) {
  std::vector<const Trial*> finished;
  for (const Trial& trial : trials) {
    if (trial.result.status == TrialResult::Status::finished) finished.push_back(&trial);
  }
  std::ranges::stable_sort(finished, {},
                           [](const Trial* trial) { return std::pair(-trial->effort, trial->result.score); });
  return finished;
}

Config with_levels(Config config, std::vector<double> levels, std::vector<std::size_t> shares) {
  if (config.schedule == Schedule::scheduled) shares = {1};
  config.units = split_units(total_units(config), std::move(shares));
  config.epochs.resize(stage_count(config.schedule, levels.size()), config.epochs.back());
  config.noise = std::move(levels);
  return config;
}

}  // namespace cda
