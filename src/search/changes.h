#pragma once

// The steps from one config to its neighbours.

#include <string>
#include <vector>

#include "search/setup.h"

namespace cda {

struct Neighbour {
  std::string change;
  Config config;
};

// Both give only configs that can be trained and that keep the fixed options, the likeliest to pay first.

/// Those that a short trial can judge.
std::vector<Neighbour> neighbours(const Config& config, const SearchSetup& setup);
/// Those with other epochs, of which a short trial would always prefer more.
std::vector<Neighbour> other_lengths(const Config& config, const SearchSetup& setup);

}  // namespace cda
