#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "cda/error.h"
#include "tasks/pretrain/cells.h"
#include "tasks/pretrain/layer.h"
#include "tasks/pretrain/plan.h"
#include "tasks/score/detector.h"
#include "tasks/stack.h"

namespace cda {
namespace {

void lift(TrainingSet& set, Autoencoder& below, const Context& context) {
  set.data.rows = rows_above(below, set.data.rows, context);
  set.targets.reset();
}

/// Trains the layers that the checkpoint lacks, or has unfinished.
void train_layers(const TrainingJob& job, const std::vector<Config>& configs, Checkpoint& checkpoint,
                  Checkpointer& checkpointer, const Context& context) {
  LayerJob layer{
      .training = {job.data, job.targets}, .validate = job.validate, .start_score = job.start_score};
  if (configs.front().held_out > 0)
    layer.training = layer.training.select(p_value_split(job.data.rows, configs.front()).training);
  if (job.validation) layer.validation = {*job.validation, job.validation_targets};
  for (std::size_t k = 0; k < configs.size(); ++k) {
    if (k > 0) lift(layer.training, checkpoint.model.layers[k - 1], context);
    if (k > 0 && layer.validation) lift(*layer.validation, checkpoint.model.layers[k - 1], context);
    if (k + 1 < checkpoint.model.layers.size()) continue;  // It was finished before the checkpoint.
    layer.index = k;
    layer.name = configs.size() > 1 ? fmt::format("layer {}, ", k + 1) : "";
    layer.config = configs[k];
    layer.start = job.start && k < job.start->layers.size() ? &job.start->layers[k] : nullptr;
    train_layer(layer, checkpoint, checkpointer, context);
  }
}

}  // namespace

Trained train(const TrainingJob& given, const Context& context, const Checkpointing& checkpointing) {
  const ThreadLimit limit(context.threads);
  require_correctable(given.data.rows);
  Checkpointer checkpointer(checkpointing, given);
  std::optional<Checkpoint> resumed = checkpointer.load();
  auto [job, configs, model] = plan_training(given, context, resumed ? &resumed->model : nullptr);
  if (resumed) {
    checkpointer.require_same_options(*resumed, configs);
    resumed->model.examples = std::move(model.examples);  // As many as this run asks for.
  }
  Checkpoint checkpoint = resumed ? std::move(*resumed) : Checkpoint{std::move(model)};
  const std::uint64_t first_step = checkpoint.trainer.steps_taken;
  if (resumed) context.note(fmt::format("resuming after step {}", first_step));

  try {
    train_layers(job, configs, checkpoint, checkpointer, context);
    // The detector is quick, and so is made afresh when a run that stopped in it resumes.
    if (const Autoencoder& first = checkpoint.model.layers.front(); job.fits_detector) {
      if (first.config.detector) checkpoint.model.detector = train_detector(first, job.data.rows, context);
      calibrate(checkpoint.model, job, context);
    }
  } catch (const Cancelled&) {
    if (checkpointer.enabled() && checkpoint.trainer.steps_taken > 0) checkpointer.save(checkpoint);
    throw;
  }
  finish_counts(checkpoint.model, job, given.data.rows, context);
  return {std::move(checkpoint.model), checkpoint.trainer.steps_taken, first_step};
}

Trained train(const Rows& rows, const Options& options, const Context& context,
              const Checkpointing& checkpointing) {
  return train(TrainingJob{{rows}, {options}}, context, checkpointing);
}

}  // namespace cda
