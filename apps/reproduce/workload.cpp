#include "reproduce/workload.h"

#include <algorithm>
#include <cmath>

#include "cda/train.h"
#include "core/clock.h"
#include "model/config.h"
#include "search/trial.h"

namespace cda {
namespace {

// Of a step's five products, these two are forward.
constexpr double forward_share = 0.4;
// Each takes a few seconds on a laptop.
constexpr double timed_weight_updates = 2e10;
constexpr double timed_probe_values = 2e7;

template <class Work>
double timed(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return seconds_since(start);
}

double learning_share(const Config& config, std::size_t stage) {
  const auto blocks = static_cast<double>(config.units.size());
  if (config.schedule == Schedule::alternating) return 1 / blocks;
  return config.schedule == Schedule::cascade ? 1 - static_cast<double>(stage) / blocks : 1;
}

}  // namespace

void Workload::add_stage(const Config& config, std::size_t stage, std::size_t rows) {
  trained += static_cast<double>(rows * config.epochs[stage] * total_units(config)) *
             std::lerp(forward_share, 1.0, learning_share(config, stage));
}

void Workload::add_finetuning(std::size_t units, std::size_t epochs, std::size_t rows) {
  trained += static_cast<double>(rows * epochs * units) * (1 - forward_share);
  probed += static_cast<double>(units);
}

double seconds_for(const Workload& work, const Config& plain, const SearchRows& rows,
                   const TrialScorer& scorer, const Context& context) {
  if (work.trained + work.probed == 0) return 0;
  const Context silent = context.silent();
  const auto units = static_cast<double>(total_units(plain));
  const auto count = static_cast<double>(rows.training.rows.count());
  TrainingJob job{.data = rows.training, .layers = {as_options(plain)}, .fits_detector = false};
  const auto train_for = [&](double epochs) {
    job.layers[0].epochs = std::vector{static_cast<std::size_t>(epochs)};
    return timed([&] { job.start = train(job, silent).model; });
  };
  const double preparing = train_for(0);

  const auto inputs = static_cast<double>(job.start.value().layers[0].network.inputs);
  const double timed_rows = std::max(std::min(timed_weight_updates / inputs, work.trained / 50) / units, 1.0);
  std::vector<std::size_t> first_rows(static_cast<std::size_t>(std::min(timed_rows, count)));
  std::iota(first_rows.begin(), first_rows.end(), 0);
  job.data = {rows.training.rows.select(first_rows)};
  const double epochs = std::ceil(timed_rows / count);
  const double training = train_for(epochs) / (epochs * static_cast<double>(first_rows.size()) * units);

  const double effort = std::min(timed_probe_values / (count * units), 1.0);
  const double probing = timed([&] { scorer.score(job.start.value(), effort, silent); }) / (effort * units);
  return work.preparations * preparing + work.trained * training + work.probed * probing;
}

}  // namespace cda
