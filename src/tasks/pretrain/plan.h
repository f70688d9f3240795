#pragma once

#include <vector>

#include "cda/train.h"

namespace cda {

/// A job whose data is conformed to the schema of its model, and whose options are settled.
struct TrainingPlan {
  TrainingJob job;
  std::vector<Config> configs;  ///< Of each layer.
  Model model;                  ///< It has no layers yet.
};

/// Infers the schema, unless the job starts from a model or goes on with a `resumed` one. It checks that the
/// job's parts fit together, and tells the user the outcome.
TrainingPlan plan_training(const TrainingJob& job, const Context& context, const Model* resumed = nullptr);

}  // namespace cda
