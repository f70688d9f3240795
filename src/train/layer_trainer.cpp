#include "train/layer_trainer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "prepare/outline.h"
#include "train/start.h"

namespace cda {

Split validation_split(Dataset data, const Config& config) {
  if (config.validate_by == ValidateBy::loss) data.labels.reset();
  return hold_out(data, config.validation, config.seed);
}

void LayerTrainer::run() {
  const Config& config = job_.config;
  Material training = job_.material;
  std::optional<Material> validation = job_.validation;
  if (config.validate_by == ValidateBy::loss) training.data.labels.reset();
  if (config.validation > 0) {
    const Split split = validation_split(training.data, config);
    validation = training.select(split.validation);
    training = training.select(split.training);
  }
  if (snapshot_.model.layers.size() == job_.index) {
    snapshot_.model.layers.push_back(first_state(training));
    if (config.early_stopping) snapshot_.layer().kept_epochs.assign(config.epochs.size(), 0);
    snapshot_.position = {};
    snapshot_.best = {};
  }
  if (!snapshot_.position.retraining) {
    std::optional<Validator> validator;
    if (validation) validator.emplace(snapshot_.layer(), training, *validation, context_);
    const bool has_no_best = snapshot_.position.stage == 0 && snapshot_.best.parameters.encoder.empty();
    if (Epoch unrecorded; has_no_best && config.early_stopping && job_.start != nullptr && !job_.validate)
      keep_if_best(validator->measure(snapshot_.layer(), unrecorded));
    run_stages(training, validator ? &*validator : nullptr);
    if (config.early_stopping) {
      context_.note(fmt::format("{}validation was best after epochs {}", job_.name,
                                fmt::join(snapshot_.layer().kept_epochs, ",")));
    }
  }
  if (!config.retrain) return;
  retrain(job_.validation ? job_.material.followed_by(*job_.validation) : job_.material);
}

Layer LayerTrainer::first_state(const Material& material) const {
  Layer layer;
  if (job_.start == nullptr) {
    layer = untrained_layer(material.clean_rows(), job_.config, job_.index == 0, context_);
  } else {
    layer = *job_.start;
    layer.config = job_.config;
    layer.kept_epochs.clear();
    layer.earlier_epochs = layer.history.size();
    if (job_.index == 0) layer.outline = fit_outline(material.clean_rows(), layer);
  }
  layer.is_paired = material.targets.has_value();
  return layer;
}

void LayerTrainer::retrain(const Material& material) {
  if (!snapshot_.position.retraining) {
    Layer layer = first_state(material);
    layer.history = snapshot_.layer().history;
    layer.kept_epochs = snapshot_.layer().kept_epochs;
    snapshot_.layer() = std::move(layer);
    snapshot_.position = {.retraining = true};
    snapshot_.best = {};
  }
  run_stages(material, nullptr);
}

void LayerTrainer::run_stages(const Material& material, const Validator* validator) {
  const Examples examples = material.examples_for(snapshot_.layer(), context_);
  const std::vector<std::size_t> epochs =
      snapshot_.position.retraining ? snapshot_.layer().kept_epochs : job_.config.epochs;
  for (std::size_t stage = snapshot_.position.stage; stage < epochs.size(); snapshot_.enter_stage(++stage)) {
    if (epochs[stage] == 0) continue;
    run_stage(examples, epochs[stage], validator);
    return_to_best();
    // An independent block is a network of its own, which no other's state can stand in for.
    if (job_.config.schedule == Schedule::independent) snapshot_.best = {};
  }
}

void LayerTrainer::run_stage(const Examples& examples, std::size_t epochs, const Validator* validator) {
  const Position& at = snapshot_.position;
  StageRunner runner(snapshot_, examples, epochs,
                     fmt::format("{}{}stage {} of {}", job_.name, at.retraining ? "retraining, " : "",
                                 at.stage + 1, job_.config.epochs.size()),
                     context_);
  const auto has_patience = [&] {
    return job_.config.patience == 0 || at.stale_validations < job_.config.patience;
  };
  try {
    while (at.epoch < epochs && has_patience()) run_epoch(runner, epochs, validator);
  } catch (const Cancelled&) {
    runner.store();  // For the checkpoint.
    throw;
  }
  runner.store();
}

// An epoch ends only after its validation, so that one cut short is made again on resuming.
void LayerTrainer::run_epoch(StageRunner& runner, std::size_t epochs, const Validator* validator) {
  Epoch epoch = runner.run_epoch([&](const Progress& progress) {
    if (checkpointer_.due()) {
      runner.store();
      checkpointer_.save(snapshot_);
    }
    context_.report(progress);
  });
  const std::size_t done = snapshot_.position.epoch + 1;
  std::optional<double> score;
  if (validator != nullptr && (done % job_.config.validate_every == 0 || done == epochs)) {
    runner.store();
    score =
        job_.validate ? job_.validate(snapshot_.model, epoch) : validator->measure(snapshot_.layer(), epoch);
  }
  runner.next_epoch();
  if (!snapshot_.position.retraining) snapshot_.layer().history.push_back(epoch);
  if (score && job_.config.early_stopping) keep_if_best(*score);
}

void LayerTrainer::keep_if_best(double score) {
  Position& at = snapshot_.position;
  Layer& layer = snapshot_.layer();
  if (!snapshot_.best.parameters.encoder.empty() && score >= snapshot_.best.score) {
    ++at.stale_validations;
    return;
  }
  snapshot_.best = {layer.parameters, score, layer.steps, layer.passes};
  layer.kept_epochs[at.stage] = at.epoch;
  at.stale_validations = 0;
}

// The counters go back too, so that at a constant rate the kept epochs alone would give the same weights.
void LayerTrainer::return_to_best() {
  const Best& best = snapshot_.best;
  if (best.parameters.encoder.empty()) return;
  Layer& layer = snapshot_.layer();
  layer.parameters = best.parameters;
  layer.steps = best.steps;
  layer.passes = best.passes;
}

}  // namespace cda
