#pragma once

#include <string>

#include "train/trainer.h"

namespace cda {

/// The stages of the autoencoder's schedule, and all else that its config says of them. `name` goes before
/// theirs.
TrainerOptions trainer_options(const Autoencoder& autoencoder, const std::string& name = {});

/// Equation 7 with every block frozen at its own level, by which the states of all stages compare.
Objective validation_objective(const Config& config);

}  // namespace cda
