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
  Network network;
  bool tied = true;
  std::size_t inputs = 37;
  std::size_t units = 53;
  float hidden_bias = 0;    ///< The least at the start. A low one makes activity sparse.
  std::size_t classes = 0;  ///< If the network classifies. Its second third of units are then rectifiers.

  std::size_t outputs() const { return network.classifies ? classes : inputs; }
};

/// Every noise, activation, loss, tying and optimiser, and the softmax head, with dense and sparse activity
/// and inputs, on shapes that fill no vector or tile evenly.
std::vector<Scenario> scenarios();

using MakeEngine = std::function<std::unique_ptr<Engine>(const Network&, EngineState)>;

inline MakeEngine engines_of(const Context& context) {
  return [context](const Network& network, EngineState state) {
    return make_engine(network, std::move(state), context);
  };
}

/// Holds an engine against the reference over encoding, decoding and ten steps.
CheckCase compare_with_reference(const Scenario& scenario, const MakeEngine& make);

}  // namespace cda
