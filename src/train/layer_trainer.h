#pragma once

#include <optional>
#include <string>

#include "train/checkpointer.h"
#include "train/material.h"
#include "train/stage_runner.h"
#include "train/validator.h"

namespace cda {

/// What one layer of a job is trained from.
struct LayerJob {
  std::size_t index = 0;
  std::string name;  ///< Goes before the names of its tasks, such as "layer 2, ".
  Config config;
  Material material;
  std::optional<Material> validation;
  const Layer* start = nullptr;
  decltype(TrainingJob::validate) validate;
};

/// The rows that the option `validation` holds out of a layer, and the rest.
Split validation_split(Dataset data, const Config& config);

/// Takes one layer through its stages, with validation, early stopping and retraining.
class LayerTrainer {
 public:
  LayerTrainer(const LayerJob& job, Snapshot& snapshot, Checkpointer& checkpointer, const Context& context)
      : job_(job), snapshot_(snapshot), checkpointer_(checkpointer), context_(context) {}

  /// Adds the layer to the snapshot's model, unless it is there already, and trains it to the end.
  void run();

 private:
  Layer first_state(const Material& material) const;
  void retrain(const Material& material);
  void run_stages(const Material& material, const Validator* validator);
  void run_stage(const Examples& examples, std::size_t epochs, const Validator* validator);
  void run_epoch(StageRunner& runner, std::size_t epochs, const Validator* validator);
  void keep_if_best(double score);
  void return_to_best();

  const LayerJob& job_;
  Snapshot& snapshot_;
  Checkpointer& checkpointer_;
  const Context& context_;
};

}  // namespace cda
