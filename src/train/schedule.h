#pragma once

#include <cstddef>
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

/// Equation 7 with every block frozen at its own level: one yardstick for the states of all stages.
Objective validation_objective(const Config& config);

}  // namespace cda
