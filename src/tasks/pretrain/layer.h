#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cda/train.h"
#include "engine/engine.h"
#include "train/checkpoint.h"

namespace cda {

/// Conformed rows that a layer trains or validates on.
struct TrainingSet {
  Dataset data;
  std::optional<Rows> targets;

  const Rows& clean_rows() const { return targets ? *targets : data.rows; }
  TrainingSet select(const std::vector<std::size_t>& indices) const {
    return {data.select(indices), targets ? std::optional(targets->select(indices)) : std::nullopt};
  }
  /// As the layer's network trains on them. Throws InputError if it cannot.
  Examples examples_for(const Autoencoder& layer, const Context& context) const;
};

/// What one layer of a job is trained from.
struct LayerJob {
  std::size_t index = 0;
  std::string name;  ///< Goes before the names of its tasks, such as "layer 2, ".
  Config config;
  TrainingSet training;
  std::optional<TrainingSet> validation;
  const Autoencoder* start = nullptr;
  decltype(TrainingJob::validate) validate;
  std::optional<double> start_score;
};

/// The rows that the option `validation` holds out of a layer, and the rest.
Split validation_split(Dataset data, const Config& config);

/// Throws InputError if training `config` on so many inputs would not fit.
void require_memory_to_train(const Config& config, std::size_t inputs, std::size_t rows);

/// A layer with its transforms fitted to `rows`, and seeded initial weights.
Autoencoder untrained_layer(const Rows& rows, const Config& config, bool is_lowest, const Context& context);

/// Adds the layer to the checkpoint's model, unless it is there already, and takes it through its stages,
/// with validation and retraining.
void train_layer(const LayerJob& job, Checkpoint& checkpoint, Checkpointer& checkpointer,
                 const Context& context);

}  // namespace cda
