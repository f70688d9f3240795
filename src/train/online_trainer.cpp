#include <fmt/core.h>

#include "base/threads.h"
#include "cda/error.h"
#include "cda/train.h"
#include "train/stage_runner.h"
#include "train/start.h"

namespace cda {

struct OnlineTrainer::State : Snapshot {};

OnlineTrainer::OnlineTrainer(std::unique_ptr<State> state) : state_(std::move(state)) {}
OnlineTrainer::OnlineTrainer(OnlineTrainer&&) noexcept = default;
OnlineTrainer& OnlineTrainer::operator=(OnlineTrainer&&) noexcept = default;
OnlineTrainer::~OnlineTrainer() = default;

OnlineTrainer::OnlineTrainer(const Rows& first_rows, const Options& options, const Context& context)
    : state_(std::make_unique<State>()) {
  const ThreadLimit limit(context.threads);
  Config config = choose_config(options, first_rows, context);
  config.epochs.assign(config.epochs.size(), 0);  // They count the passes made.
  state_->model = untrained_model(first_rows, config, context);
}

OnlineTrainer::OnlineTrainer(Model model) : state_(std::make_unique<State>()) {
  const std::vector<Epoch>& history = model.layers.back().history;
  state_->position.stage = history.empty() ? 0 : history.back().stage - 1;
  // A model doesn't record its steps, so go far past them, where the noise is new.
  state_->position.step = static_cast<std::uint64_t>(history.size()) << 32;
  state_->model = std::move(model);
}

void OnlineTrainer::pass(const Rows& rows, std::optional<std::size_t> stage, const Context& context) {
  const ThreadLimit limit(context.threads);
  State next = *state_;
  Layer& layer = next.model.layers.back();
  std::vector<std::size_t>& epochs = layer.config.epochs;
  const std::size_t wanted = stage.value_or(next.position.stage + 1);
  if (wanted < 1 || wanted > epochs.size()) {
    throw InputError(fmt::format("stage is {}. Give a stage from 1 to {}.", wanted, epochs.size()));
  }
  if (rows.count() == 0) throw InputError(fmt::format("{} has no rows to train on.", rows.name()));
  if (wanted != next.position.stage + 1) next.enter_stage(wanted - 1);

  const Examples examples = examples_for(layer, rows, context);
  StageRunner runner(next, examples, true, context);
  runner.finish_epoch([&](const Progress& progress) { context.report(progress); });
  runner.store();
  ++epochs[wanted - 1];
  *state_ = std::move(next);
}

const Model& OnlineTrainer::model() const {
  return state_->model;
}

std::string OnlineTrainer::serialize() const {
  return cda::serialize(*state_);
}

OnlineTrainer OnlineTrainer::deserialize(std::string_view bytes) {
  return OnlineTrainer(std::make_unique<State>(State{deserialize_snapshot(bytes, "the trainer's state")}));
}

}  // namespace cda
