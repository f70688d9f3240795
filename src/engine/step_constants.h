#pragma once

// What the float32 engines work out once for each step. Plain SGD has its rate in the errors, which makes
// every gradient the update itself, to be added straight to the weights.

#include <cmath>

#include "engine/engine.h"

namespace cda {

/// The factor on dL/da.
inline float error_scale(const Network& network, const Step& step) {
  const double factor = network.optimizer == Optimizer::sgd ? -step.rate : 1;
  return static_cast<float>(factor / static_cast<double>(step.rows.size()));
}

/// Under plain SGD it is δ that takes the encoder's share of the rate.
inline float delta_scale(const Network& network, const Step& step) {
  return network.optimizer == Optimizer::sgd ? static_cast<float>(step.encoder_share) : 1;
}

/// Adam's corrections for the moments' start at 0 are folded into its rate and epsilon.
inline Update update_for(const Network& network, const Step& step) {
  const auto mu = static_cast<float>(network.momentum);
  if (network.optimizer != Optimizer::adam) return {static_cast<float>(step.rate), mu, 1, 0};
  const auto t = static_cast<double>(step.age);
  const double root = std::sqrt(1 - std::pow(adam_square_decay, t));
  return {static_cast<float>(step.rate * root / (1 - std::pow(network.momentum, t))), mu,
          static_cast<float>(1 - network.momentum), static_cast<float>(adam_epsilon * root)};
}

inline Step for_encoder(Step step) {
  step.rate *= step.encoder_share;
  return step;
}

inline Step for_visible_bias(Step step) {
  step.age = step.visible_age;
  return step;
}

}  // namespace cda
