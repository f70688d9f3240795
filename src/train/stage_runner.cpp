#include "train/stage_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "cda/error.h"
#include "core/chunks.h"
#include "model/parameters.h"
#include "train/placement.h"

namespace cda {
namespace {

constexpr std::size_t longest_span = 1024;
constexpr std::chrono::milliseconds shortest_span_time{60};

/// Whether under a fifth of the values are set, in a few rows from all over.
bool are_sparse(const Rows& inputs) {
  const std::size_t count = std::min<std::size_t>(inputs.count(), 64);
  std::vector<float> row(inputs.width());
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < count; ++i) {
    inputs.read(i * inputs.count() / count, row);
    zeros += std::ranges::count(row, 0.0F);
  }
  return 5 * zeros > 4 * count * row.size();
}

Network network_for(const Layer& layer, std::size_t batch_size, const Rows& inputs) {
  Network network = network_of(layer, batch_size);
  const Corruption noise = layer.config.corruption;
  network.has_sparse_inputs = (noise == Corruption::mask || noise == Corruption::swap) && are_sparse(inputs);
  return network;
}

}  // namespace

StageRunner::StageRunner(Snapshot& snapshot, const Examples& examples, std::optional<std::size_t> epochs,
                         std::string task, const Context& context)
    : snapshot_(snapshot),
      layer_(snapshot.layer()),
      examples_(examples),
      epochs_(epochs),
      stage_(stages_of(layer_.config).at(snapshot.position.stage)),
      task_(std::move(task)),
      batch_size_(std::min(layer_.config.batch_size, examples.inputs.count())),
      batches_(divide_up(examples.inputs.count(), batch_size_)),
      engine_(make_training_engine(
          network_for(layer_, batch_size_, examples.inputs),
          {part_of(layer_.parameters, stage_.part), snapshot.first_moment, snapshot.second_moment},
          snapshot.steps_taken == 0, context)),
      steps_(longest_span),
      losses_(longest_span) {
  snapshot.position.ages.resize(stage_.turns.size());
}

double StageRunner::rate_at(std::uint64_t age) const {
  const Config& config = layer_.config;
  if (config.rate_schedule == RateSchedule::constant) return config.learning_rate;
  return config.learning_rate * ramp(age, epochs_ ? std::optional(*epochs_ * batches_) : std::nullopt);
}

void StageRunner::run_span(std::span<const std::size_t> order) {
  Position& at = snapshot_.position;
  const std::uint64_t age = std::accumulate(at.ages.begin(), at.ages.end(), std::uint64_t{0});
  const std::size_t switch_every = layer_.config.switch_every;
  const std::size_t turn = (switch_every == 0 ? age : at.epoch / switch_every) % stage_.turns.size();
  const bool turn_is_one_step = stage_.turns.size() > 1 && switch_every == 0;
  const std::size_t count = turn_is_one_step ? 1 : std::min(span_length_, batches_ - at.batch);
  for (std::size_t i = 0; i < count; ++i) {
    const auto rest = order.subspan((at.batch + i) * batch_size_);
    steps_[i] = {.number = layer_.steps + i,
                 .rows = rest.first(std::min(batch_size_, rest.size())),
                 .rate = rate_at(age + i),
                 .age = at.ages[turn] + i + 1,
                 .visible_age = age + i + 1};
  }
  const auto start = std::chrono::steady_clock::now();
  engine_->run(examples_, stage_.turns[turn], {steps_.data(), count}, losses_);
  // The clock only decides where training pauses, which no result depends on.
  if (count == span_length_ && std::chrono::steady_clock::now() - start < shortest_span_time) {
    span_length_ = std::min(2 * span_length_, longest_span);
  }
  for (std::size_t i = 0; i < count;
       ++i, ++at.batch, ++at.ages[turn], ++layer_.steps, ++snapshot_.steps_taken) {
    if (!std::isfinite(losses_[i])) diverge();
    at.loss += losses_[i];
  }
}

Epoch StageRunner::run_epoch(const std::function<void(const Progress&)>& pause) {
  const Position& at = snapshot_.position;
  const std::size_t rows = examples_.inputs.count();
  const std::size_t total = epochs_.value_or(1) * rows;
  const std::size_t done_before = epochs_ ? at.epoch * rows : 0;
  const auto order = Key(layer_.config.seed, Purpose::shuffle).at(layer_.passes).permutation(rows);
  while (at.batch < batches_) {
    run_span(order);
    const std::size_t done = std::min(at.batch * batch_size_, rows);
    pause({.task = task_,
           .done = done_before + done,
           .total = total,
           .loss = at.loss / static_cast<double>(done)});
  }
  return {at.stage + 1, at.loss / static_cast<double>(rows)};
}

void StageRunner::next_epoch() {
  Position& at = snapshot_.position;
  ++layer_.passes;
  ++at.epoch;
  at.batch = 0;
  at.loss = 0;
}

void StageRunner::store() {
  EngineState state = engine_->state();
  if (!all_finite(state.parameters) || !all_finite(state.second_moment)) diverge();
  replace_part(layer_.parameters, stage_.part, state.parameters);
  snapshot_.first_moment = std::move(state.first_moment);
  snapshot_.second_moment = std::move(state.second_moment);
}

void StageRunner::diverge() const {
  const Config& config = layer_.config;
  const bool is_unscaled = config.loss == Loss::squared && layer_.preparation.mean.empty();
  throw DivergedError(
      fmt::format("training diverged: the loss or the weights stopped being finite by step {}, in {}. Lower "
                  "the learning rate "
                  "from {} to {:.2g} or less{}.",
                  layer_.steps + 1, task_, config.learning_rate, config.learning_rate / 10,
                  is_unscaled ? ", or bring large values into range with standardize" : ""));
}

}  // namespace cda
