#pragma once

#include <functional>
#include <span>
#include <string>

#include "cda/engine.h"
#include "engine/engine.h"

namespace cda {

/// ‖(actual − origin) − (expected − origin)‖ / ‖expected − origin‖, so that weights are judged by how they
/// moved. An empty origin is 0. It is NaN if any value is.
double relative_difference(std::span<const float> actual, std::span<const float> expected,
                           std::span<const float> origin = {});

/// A small training problem on seeded random rows. Its first third of units is frozen.
struct Scenario {
  EngineSetup setup;
  std::string name;
  float hidden_bias = 0;  ///< The least at the start. A low one makes activity sparse.

  /// Its seeded parameters, rows and objective.
  Parameters parameters() const;
  Examples examples(std::size_t count) const;
  Objective objective() const;
};

/// Every noise, layer, activation, likelihood and optimiser, with dense and sparse activity and inputs, on
/// shapes that fill no vector or tile evenly.
std::vector<Scenario> scenarios();

using MakeEngine = std::function<std::unique_ptr<Engine>(const EngineSetup&, const EngineState&)>;

inline MakeEngine engines_of(const Context& context) {
  return [context](const EngineSetup& setup, const EngineState& state) {
    return make_engine(setup, state, context);
  };
}

/// Holds an engine against the reference over a forward pass and ten steps.
CheckCase compare_with_reference(const Scenario& scenario, const MakeEngine& make);

}  // namespace cda
