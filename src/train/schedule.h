#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cda/options.h"
#include "engine/engine.h"
#include "model/parameters.h"

namespace cda {

/// A schedule is data: a list of these, for one loop. The optimiser starts afresh in each.
struct Stage {
  Part part;                     ///< The network that trains. Units count from its first.
  std::vector<Objective> turns;  ///< Taken in rotation. Most stages have one.
};

std::vector<Stage> stages_of(const Config& config);

/// The share of the rate at step t of T under `ramp`:  min(1, (t + 1) / 50, 3 (1 − t / T)). Without T it
/// never decays.
double ramp(std::uint64_t step, std::optional<std::uint64_t> steps);

/// Equation 7 with every block frozen at its own level: one scorer for the states of all stages.
Objective validation_objective(const Config& config);

}  // namespace cda
