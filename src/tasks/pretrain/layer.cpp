#include "tasks/pretrain/layer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "cda/error.h"
#include "cda/probe.h"
#include "core/memory.h"
#include "data/sampling.h"
#include "model/folds.h"
#include "tasks/stack.h"
#include "train/schedule.h"
#include "train/validation.h"

namespace cda {
namespace {

/// Measures a layer in training on rows that it does not learn from: by the loss, and where there are labels
/// by the probe's error, which early stopping then goes by.
std::function<double(Epoch&)> validator(const Autoencoder& layer, const TrainingSet& training,
                                        const TrainingSet& validation, const Context& context) {
  return [&layer, fitted = labelled(training.data), tested = labelled(validation.data),
          examples = validation.examples_for(layer, context.within("preparing")),
          silent = context.silent()](Epoch& epoch) {
    const double loss = Predictor(layer, silent).loss(examples, validation_objective(layer.config));
    if (!std::isfinite(loss))
      throw DivergedError(
          "the validation loss is not finite. Lower the learning rate, or look for huge values in the "
          "validation rows.");
    epoch.validation_loss = loss;
    if (fitted.rows.count() == 0 || tested.rows.count() == 0) return loss;
    const Stack stack({&layer, 1}, silent);
    const auto features = [&](const Dataset& data) {
      return stack.encode(data.rows, {0, layer.network.units()}, silent);
    };
    epoch.validation_error = fit_probe(features(fitted), *fitted.labels, features(tested), *tested.labels,
                                       {.seed = layer.config.seed}, silent)
                                 .validation_error;
    return epoch.validation_error.value();
  };
}

Autoencoder first_state(const LayerJob& job, const TrainingSet& set, const Context& context) {
  Autoencoder layer = job.start != nullptr
                          ? *job.start
                          : untrained_layer(set.clean_rows(), job.config, job.index == 0, context);
  if (job.start != nullptr) {
    layer.config = job.config;
    lay_out(layer);
    // Each independent block has a visible bias. They lie last, and their number changes only while all are
    // 0.
    for (Parameters& parameters : layer.members) parameters.resize(layer.network.size());
    layer.history.earlier_epochs = layer.history.epochs.size();
    if (job.index == 0) layer.prior = modality_of(job.config.loss).fit_prior(layer, set.clean_rows());
  }
  layer.history.kept_epochs.assign(job.config.early_stopping ? job.config.epochs.size() : 0, 0);
  layer.is_paired = set.targets.has_value();
  return layer;
}

void run_stages(const LayerJob& job, const TrainingSet& set, const std::optional<TrainingSet>& validation,
                Checkpoint& checkpoint, Checkpointer& checkpointer, const Context& context) {
  Autoencoder& layer = checkpoint.layer();
  const TrainerState& state = checkpoint.trainer;
  TrainerOptions options =
      trainer_options(layer, job.name + (state.position.retraining ? "retraining, " : ""));
  for (std::size_t r = 0; state.position.retraining && r < options.stages.size(); ++r)
    options.stages[r].epochs = layer.history.kept_epochs[r];
  options.is_checkpoint_due = [&] { return checkpointer.due(); };
  options.save_checkpoint = [&] { checkpointer.save(checkpoint); };
  if (validation && !job.validate) options.validate = validator(layer, set, *validation, context);
  if (validation && job.validate)
    options.validate = [&](Epoch& epoch) { return job.validate(checkpoint.model, epoch); };
  const Examples examples = set.examples_for(layer, context);
  if (!validation && job.config.cross_validate && !state.position.retraining)
    options.validate = fold_validator(layer.network, layer.members, noise_of(layer),
                                      validation_objective(layer.config), examples, context);
  Trainer trainer(options, examples, layer.members, layer.history, checkpoint.trainer, context);
  const bool start_competes = options.validate && job.config.early_stopping && job.start != nullptr &&
                              (job.start_score || !job.validate);
  if (Epoch unrecorded; start_competes && state.position.stage == 0 && state.best.members.empty())
    trainer.keep_if_best(job.start_score ? *job.start_score : options.validate(unrecorded));
  trainer.run();
}

}  // namespace

Examples TrainingSet::examples_for(const Autoencoder& layer, const Context& context) const {
  const Modality& modality = modality_of(layer.config.loss);
  modality.require_suitable(data.rows);
  if (targets) modality.require_suitable(*targets);
  // Whitening is the costly step, so in a team each rank takes its own rows through it.
  if (context.team != nullptr && layer.config.components > 0 && !targets && !layer.config.cross_validate)
    return {data.rows, data.rows, {}, layer.transforms};
  const Rows inputs = transformed(layer.transforms, data.rows, context);
  Examples examples{inputs, modality.targets(layer, clean_rows(), data.rows, inputs, context)};
  if (layer.config.cross_validate) examples.folds = folds_of(data.rows, fold_count(layer.config.members));
  return examples;
}

Split validation_split(Dataset data, const Config& config) {
  if (config.validate_by == ValidateBy::loss) data.labels.reset();
  return hold_out(data, config.validation, config.seed);
}

// The weights lie in the model, in the engine and in a copy on its way out of there, each with the
// optimiser's moments. A batch has an activation and a gradient for each unit, and lists of the active ones.
void require_memory_to_train(const Config& config, std::size_t inputs, std::size_t rows) {
  const double moments = config.optimizer == Optimizer::adam ? 2 : config.optimizer == Optimizer::sgd ? 0 : 1;
  const double copies = (config.tied ? 1 : 2) * (3 * (1 + moments) + (config.early_stopping ? 1 : 0));
  const double values_for_a_unit =
      copies * static_cast<double>(config.members * (inputs + (config.depth - 1) * total_units(config))) +
      3 * static_cast<double>(std::min(config.batch_size, rows));
  require_memory(sizeof(float) * values_for_a_unit * static_cast<double>(total_units(config)),
                 fmt::format("training {} units on {} inputs", total_units(config), inputs),
                 "Use fewer units or fewer components.");
}

Autoencoder untrained_layer(const Rows& rows, const Config& config, bool is_lowest, const Context& context) {
  const Modality& modality = modality_of(config.loss);
  modality.require_suitable(rows);
  Autoencoder layer{config, rows.width()};
  modality.fit(layer, rows, context);
  lay_out(layer);
  require_memory_to_train(config, layer.network.inputs,
                          rows.count());  // A table's columns make many more inputs.
  initialise(layer);
  if (is_lowest) layer.prior = modality.fit_prior(layer, rows);
  return layer;
}

void train_layer(const LayerJob& job, Checkpoint& checkpoint, Checkpointer& checkpointer,
                 const Context& context) {
  const Config& config = job.config;
  TrainerState& state = checkpoint.trainer;
  TrainingSet training = job.training;
  std::optional<TrainingSet> validation = job.validation;
  if (config.validate_by == ValidateBy::loss) training.data.labels.reset();
  if (config.validation > 0) {
    const Split split = validation_split(training.data, config);
    validation = training.select(split.validation);
    training = training.select(split.training);
  }
  if (checkpoint.model.layers.size() == job.index) {
    checkpoint.model.layers.push_back(first_state(job, training, context));
    state = {.steps_taken = state.steps_taken};
  }
  Autoencoder& layer = checkpoint.layer();
  if (!state.position.retraining) {
    run_stages(job, training, validation, checkpoint, checkpointer, context);
    if (config.early_stopping)
      context.note(fmt::format("{}validation was best after epochs {}", job.name,
                               fmt::join(layer.history.kept_epochs, ",")));
  }
  if (!config.retrain) return;
  TrainingSet all = job.training;
  if (job.validation)
    all = {{all.data.rows.followed_by(job.validation->data.rows)},
           all.targets ? std::optional(all.targets->followed_by(*job.validation->targets)) : std::nullopt};
  if (!state.position.retraining) {
    const History validated = layer.history;
    layer = first_state(job, all, context);
    layer.history.epochs = validated.epochs;
    layer.history.kept_epochs = validated.kept_epochs;
    state = {.position = {.retraining = true}, .steps_taken = state.steps_taken};
  }
  run_stages(job, all, {}, checkpoint, checkpointer, context);
}

}  // namespace cda
