#include "search/speed.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/config.h"
#include "search/trial.h"

namespace cda {
namespace {

constexpr std::size_t trials_remembered = 6;
constexpr double room_for_error = 1.3;

struct Measurement {
  double seconds = 0;
  double work = 0;
};

/// Σ seconds / Σ work over the latest finished trials for which `measure` gives any work.
template <class Measure>
double seconds_for_work(std::span<const Trial> trials, const Measure& measure) {
  Measurement total;
  std::size_t count = 0;
  for (auto trial = trials.rbegin(); trial != trials.rend() && count < trials_remembered; ++trial) {
    const Measurement one = measure(*trial);
    if (trial->result.status != TrialResult::Status::finished || one.work == 0) continue;
    total = {total.seconds + one.seconds, total.work + one.work};
    ++count;
  }
  return count == 0 ? 0 : total.seconds / total.work;
}

}  // namespace

double Speed::of_trial(const Trial& trial) const {
  const Config& config = trial.config;
  double points = 0;
  for (const std::size_t epochs : config.epochs) {
    points += std::ceil(trial.effort * static_cast<double>(epochs) /
                        static_cast<double>(validation_interval(setup_, epochs)));
  }
  return of_training(config, trial.effort * static_cast<double>(setup_.training_rows)) +
         (curve_gives_score(setup_, trial) ? 0 : of_scoring(config, trial.effort)) +
         (trial.has_curve ? points * of_scoring(config, curve_effort(setup_, trial)) : 0);
}

double Speed::of_retraining(const Config& config) const {
  if (!setup_.retrain) return 0;
  const auto rows = static_cast<double>(setup_.training_rows + setup_.validation_rows);
  return room_for_error * (of_preparation() + of_training(config, rows));
}

double Speed::reserve_for(const Config& config) const {
  return std::min(of_retraining(config), setup_.budget / 2);
}

double Speed::of_preparation() const {
  return seconds_for_work(trials_, [](const Trial& trial) {
    const double seconds = trial.result.timing.preparation;
    return Measurement{seconds, seconds > 0 ? 1.0 : 0.0};
  });
}

// Work is rows × epochs × weights.
double Speed::of_training(const Config& config, double rows) const {
  const auto weights = [&](const Config& of) {
    return static_cast<double>(total_units(of) * (of.components > 0 ? of.components : setup_.width));
  };
  const double epochs = std::accumulate(config.epochs.begin(), config.epochs.end(), 0.0);
  return rows * epochs * weights(config) * seconds_for_work(trials_, [&](const Trial& trial) {
           const TrialResult::Timing& timing = trial.result.timing;
           return Measurement{timing.training, timing.rows_trained * weights(trial.config)};
         });
}

// Work is rows × units. The probe's time is far from linear in its rows, so trials of the same effort come
// first.
double Speed::of_scoring(const Config& config, double effort) const {
  const auto work = [&](const Config& of, double at_effort) {
    const double probe_rows = setup_.by_probe ? at_effort * static_cast<double>(setup_.training_rows) : 0;
    return (probe_rows + static_cast<double>(setup_.validation_rows)) * static_cast<double>(total_units(of));
  };
  const auto rate = [&](bool any_effort) {
    return seconds_for_work(trials_, [&](const Trial& trial) {
      const bool counts = any_effort || trial.effort == effort;
      return Measurement{trial.result.timing.scoring, counts ? work(trial.config, trial.effort) : 0};
    });
  };
  return work(config, effort) * (rate(false) > 0 ? rate(false) : rate(true));
}

}  // namespace cda
