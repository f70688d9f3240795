#include <fmt/format.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cda/error.h"
#include "core/threads.h"
#include "tasks/pretrain/layer.h"
#include "tasks/pretrain/plan.h"
#include "train/schedule.h"

namespace cda {
namespace {

void require_one_layer(std::size_t count) {
  if (count != 1)
    throw InputError(
        "training in parts takes one layer. Train a stack, such as the best preset, on all rows at once.");
}

[[noreturn]] void refuse_batches() {
  throw InputError("training in parts cannot correct batches. Train on all cells at once.");
}

}  // namespace

struct OnlineTrainer::State : Checkpoint {};

OnlineTrainer::OnlineTrainer(std::unique_ptr<State> state) : state_(std::move(state)) {}
OnlineTrainer::OnlineTrainer(OnlineTrainer&&) noexcept = default;
OnlineTrainer& OnlineTrainer::operator=(OnlineTrainer&&) noexcept = default;
OnlineTrainer::~OnlineTrainer() = default;

OnlineTrainer::OnlineTrainer(const Rows& first_rows, const Options& options, const Context& context)
    : state_(std::make_unique<State>()) {
  const ThreadLimit limit(context.threads);
  if (first_rows.cells() != nullptr && !first_rows.cells()->batch_key.empty()) refuse_batches();
  Options in_parts = options;
  in_parts.epochs = options.epochs.value_or(std::vector<std::size_t>{0});
  in_parts.held_out = options.held_out.value_or(0);
  in_parts.early_stopping = false;
  in_parts.schedule =
      options.schedule.value_or(Schedule::cascade);  // All units learn from the first call on.
  auto [job, configs, model] = plan_training({{first_rows}, {in_parts}}, context);
  require_one_layer(configs.size());
  Config config = configs.front();
  if (config.validation > 0 || config.held_out > 0) {
    throw InputError(
        "training in parts cannot hold rows out. Leave validation and held_out out, or train on all rows at "
        "once.");
  }
  config.epochs.assign(config.epochs.size(), 0);  // They count the passes made.
  state_->model = std::move(model);
  state_->model.layers.push_back(untrained_layer(job.data.rows, config, true, context));
}

OnlineTrainer::OnlineTrainer(Model model) : state_(std::make_unique<State>()) {
  require_one_layer(model.layers.size());
  if (model.correction) refuse_batches();
  state_->model = std::move(model);
  Autoencoder& layer = state_->layer();
  if (!layer.history.kept_epochs.empty()) layer.config.epochs = std::exchange(layer.history.kept_epochs, {});
  layer.config.early_stopping = layer.config.retrain = false;
  for (std::size_t stage = 0; stage < layer.config.epochs.size(); ++stage) {
    if (layer.config.epochs[stage] > 0) state_->trainer.position.stage = stage;
  }
}

void OnlineTrainer::pass(const Rows& rows, std::optional<std::size_t> stage, const Context& context) {
  const ThreadLimit limit(context.threads);
  State next = *state_;
  Autoencoder& layer = next.layer();
  std::vector<std::size_t>& epochs = layer.config.epochs;
  const std::size_t wanted = stage.value_or(next.trainer.position.stage + 1);
  if (wanted < 1 || wanted > epochs.size()) {
    throw InputError(fmt::format("stage is {}. Give a stage from 1 to {}.", wanted, epochs.size()));
  }
  if (rows.count() == 0) throw InputError(fmt::format("{} has no rows to train on.", rows.name()));
  if (wanted != next.trainer.position.stage + 1) next.trainer.enter_stage(wanted - 1);

  const Examples examples =
      TrainingSet{{conform(next.model.schema, rows, context).rows}}.examples_for(layer, context);
  const TrainerOptions options = trainer_options(layer);
  Trainer(options, examples, layer.members, layer.history, next.trainer, context).run_open_epoch();
  ++epochs[wanted - 1];
  if (next.model.detector && !next.model.detector->layer)
    next.model.detector.reset();  // It measured old weights.
  next.model.smoother.reset();
  *state_ = std::move(next);
}

const Model& OnlineTrainer::model() const {
  return state_->model;
}

std::string OnlineTrainer::serialize() const {
  return cda::serialize(*state_);
}

OnlineTrainer OnlineTrainer::deserialize(std::string_view bytes) {
  return OnlineTrainer(std::make_unique<State>(State{deserialize_checkpoint(bytes, "the trainer's state")}));
}

}  // namespace cda
