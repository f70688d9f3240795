#include "cda/train.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "core/threads.h"
#include "train/detector.h"
#include "train/layer_trainer.h"
#include "train/stack.h"
#include "train/start.h"

namespace cda {
namespace {

void lift(Material& material, Layer& below, const Context& context) {
  material.data.rows = rows_above(below, material.data.rows, context);
  material.targets.reset();
}

/// Trains the layers that the snapshot lacks, or has unfinished.
void train_layers(const TrainingJob& job, const std::vector<Config>& configs, Snapshot& snapshot,
                  Checkpointer& checkpointer, const Context& context) {
  LayerJob layer{.material = {job.data, job.targets}, .validate = job.validate};
  if (configs.front().held_out > 0)
    layer.material = layer.material.select(p_value_split(job.data.rows, configs.front()).training);
  if (job.validation) layer.validation = {*job.validation, job.validation_targets};
  for (std::size_t k = 0; k < configs.size(); ++k) {
    if (k > 0) lift(layer.material, snapshot.model.layers[k - 1], context);
    if (k > 0 && layer.validation) lift(*layer.validation, snapshot.model.layers[k - 1], context);
    if (k + 1 < snapshot.model.layers.size()) continue;  // It was finished before the checkpoint.
    layer.index = k;
    layer.name = configs.size() > 1 ? fmt::format("layer {}, ", k + 1) : "";
    layer.config = configs[k];
    layer.start = job.start && k < job.start->layers.size() ? &job.start->layers[k] : nullptr;
    LayerTrainer(layer, snapshot, checkpointer, context).run();
  }
}

}  // namespace

Trained train(const TrainingJob& given, const Context& context, const Checkpointing& checkpointing) {
  const ThreadLimit limit(context.threads);
  Checkpointer checkpointer(checkpointing, given);
  std::optional<Snapshot> resumed = checkpointer.load();
  auto [job, configs, model] = plan_training(given, context, resumed ? &resumed->model : nullptr);
  if (resumed) {
    checkpointer.require_same_options(*resumed, configs);
    resumed->model.examples = std::move(model.examples);  // As many as this run asks for.
  }
  Snapshot snapshot = resumed ? std::move(*resumed) : Snapshot{std::move(model)};
  const std::uint64_t first_step = snapshot.steps_taken;
  if (resumed) context.note(fmt::format("resuming after step {}", first_step));

  try {
    train_layers(job, configs, snapshot, checkpointer, context);
    // The detector is quick, and so is made afresh when a run that stopped in it resumes.
    if (const Layer& first = snapshot.model.layers.front(); job.fits_detector) {
      snapshot.model.detector = first.config.detector ? train_detector(first, job.data.rows, context)
                                                      : calibrate_detector(first, job, context);
    }
  } catch (const Cancelled&) {
    if (checkpointer.enabled() && snapshot.steps_taken > 0) checkpointer.save(snapshot);
    throw;
  }
  return {std::move(snapshot.model), snapshot.steps_taken, first_step};
}

Trained train(const Rows& rows, const Options& options, const Context& context,
              const Checkpointing& checkpointing) {
  return train(TrainingJob{{rows}, {options}}, context, checkpointing);
}

}  // namespace cda
