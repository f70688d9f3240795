#pragma once

#include <cstddef>
#include <vector>

#include "cda/options.h"
#include "engine/engine.h"

namespace cda {

/// A schedule is data: a list of these, for one loop. The optimiser starts afresh in each.
struct Stage {
  Objective objective;
  std::size_t epochs = 0;
};

std::vector<Stage> stages_of(const Config& config);

}  // namespace cda
