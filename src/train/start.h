#pragma once

#include <vector>

#include "cda/train.h"

namespace cda {

/// Settles every layer's options, checks that the job's parts fit together, and tells the user the outcome.
std::vector<Config> choose_configs(const TrainingJob& job, const Context& context);

/// A model of `data` that has no layers yet.
Model empty_model(const Dataset& data, const Config& first_config);

/// A layer with its preparation fitted to `rows`, and seeded initial weights.
Layer untrained_layer(const Rows& rows, const Config& config, bool is_lowest, const Context& context);

}  // namespace cda
