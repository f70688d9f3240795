#pragma once

// The paper's equations for one row, in float64, written to be read rather than to be quick. model/ has those
// of each noise, likelihood and layer without parameters.

#include <optional>
#include <vector>

#include "engine/engine.h"

namespace cda::reference {

using Vector = std::vector<double>;

/// One row's way through a network.
struct Pass {
  const Network& network;
  const Vector& parameters;
  const Objective& groups;
  std::vector<Vector> inputs;            ///< x̃_s, for each group.
  std::vector<std::optional<Key>> keys;  ///< For each layer's dropout. There are none outside training.
  std::vector<Vector> values;            ///< The input of each layer, and then the outputs.
};

/// Equations 5 and 6, before h′: fills in the values.
void forward(Pass& pass);

/// Equation 7 on one batch: returns the sum of the rows' losses, and fills `gradient` with that of their
/// mean.
double loss_and_gradient(const EngineSetup& setup, const Vector& parameters, const Examples& examples,
                         const Objective& objective, const Step& step, Vector& gradient);

}  // namespace cda::reference
