#include "train/stage_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "cda/error.h"
#include "model/parameters.h"

namespace cda {
namespace {

constexpr double warm_up_steps = 50;
constexpr std::size_t longest_span = 1024;
constexpr std::chrono::milliseconds shortest_span_time{60};

}  // namespace

StageRunner::StageRunner(Snapshot& snapshot, const Examples& examples, bool open_ended,
                         const Context& context)
    : snapshot_(snapshot),
      layer_(snapshot.model.layers.back()),
      examples_(examples),
      open_ended_(open_ended),
      stage_(stages_of(layer_.config).at(snapshot.position.stage)),
      task_(fmt::format("stage {} of {}", snapshot.position.stage + 1, layer_.config.epochs.size())),
      batch_size_(std::min(layer_.config.batch_size, examples.inputs.count())),
      batches_((examples.inputs.count() + batch_size_ - 1) / batch_size_),
      engine_(make_engine(network_of(layer_, batch_size_),
                          {layer_.parameters, snapshot.first_moment, snapshot.second_moment}, context)),
      steps_(longest_span),
      losses_(longest_span) {}

// ramp: α · min(1, (t + 1) / 50, 3 (1 − t / T)) at step t of a stage of T.
double StageRunner::rate_at(std::uint64_t age) const {
  const Config& config = layer_.config;
  if (config.rate_schedule == RateSchedule::constant) return config.learning_rate;
  const auto t = static_cast<double>(age);
  const double decay = open_ended_ ? 1 : 3 * (1 - t / static_cast<double>(stage_.epochs * batches_));
  return config.learning_rate * std::min({1.0, (t + 1) / warm_up_steps, decay});
}

void StageRunner::run_span(std::span<const std::size_t> order) {
  Position& at = snapshot_.position;
  const std::size_t count = std::min(span_length_, batches_ - at.batch);
  for (std::size_t i = 0; i < count; ++i) {
    const auto rest = order.subspan((at.batch + i) * batch_size_);
    steps_[i] = {.number = at.step + i,
                 .rows = rest.first(std::min(batch_size_, rest.size())),
                 .rate = rate_at(at.age + i),
                 .age = at.age + i + 1};
  }
  const auto start = std::chrono::steady_clock::now();
  engine_->run(examples_, stage_.objective, {steps_.data(), count}, losses_);
  // The clock only decides where training pauses, which no result depends on.
  if (count == span_length_ && std::chrono::steady_clock::now() - start < shortest_span_time) {
    span_length_ = std::min(2 * span_length_, longest_span);
  }
  for (std::size_t i = 0; i < count; ++i, ++at.batch, ++at.step, ++at.age) {
    if (!std::isfinite(losses_[i])) diverge();
    at.loss += losses_[i];
  }
}

void StageRunner::finish_epoch(const std::function<void(const Progress&)>& pause) {
  Position& at = snapshot_.position;
  const std::size_t rows = examples_.inputs.count();
  const std::size_t total = open_ended_ ? rows : stage_.epochs * rows;
  const std::size_t done_before = open_ended_ ? 0 : at.epoch * rows;
  const auto order = Key(layer_.config.seed, Purpose::shuffle).at(layer_.history.size()).permutation(rows);
  while (at.batch < batches_) {
    run_span(order);
    const std::size_t done = std::min(at.batch * batch_size_, rows);
    pause({.task = task_,
           .done = done_before + done,
           .total = total,
           .loss = at.loss / static_cast<double>(done)});
  }
  layer_.history.push_back({at.stage + 1, at.loss / static_cast<double>(rows)});
  ++at.epoch;
  at.batch = 0;
  at.loss = 0;
}

void StageRunner::store() {
  EngineState state = engine_->state();
  if (!all_finite(state.parameters) || !all_finite(state.second_moment)) diverge();
  layer_.parameters = std::move(state.parameters);
  snapshot_.first_moment = std::move(state.first_moment);
  snapshot_.second_moment = std::move(state.second_moment);
}

void StageRunner::diverge() const {
  const Position& at = snapshot_.position;
  throw DivergedError(fmt::format(
      "training diverged: the loss stopped being finite at step {} ({}, epoch {}). Lower the learning rate "
      "from {} to {:.2g} or less, or bring large values into range with standardize.",
      at.step + 1, task_, at.epoch + 1, layer_.config.learning_rate, layer_.config.learning_rate / 10));
}

}  // namespace cda
