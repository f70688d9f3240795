#pragma once

#include <algorithm>
#include <string>

#include <random>
#include "engine/comparison.h"
#include "model/network.h"

namespace cda::test {

/// A network of `inputs` in and out, as `config` has it.
inline Network network_of(std::size_t inputs, Config config) {
  config.depth = std::max<std::size_t>(config.depth, 1);
  Network network{.inputs = inputs, .outputs = {{config.loss, 0, inputs}}};
  add_layers(network, config);
  return network;
}

constexpr int combinations = 4 * 2 * 2 * 3;

/// Combination `i` of activation, loss, tying and optimiser, with all else random.
inline Scenario random_scenario(int i, std::mt19937& random) {
  const Config config{.units = {3 + random() % 30},
                      .activation = static_cast<Activation>(i % 4),
                      .loss = static_cast<Loss>(i / 4 % 2),
                      .tied = i / 8 % 2 == 0,
                      .biases = random() % 4 != 0,
                      .depth = random() % 4,
                      .dropout = random() % 3 == 0 ? 0.3 : 0};
  return {{.network = network_of(2 + random() % 50, config),
           .noise = {static_cast<Corruption>(random() % 4), random()},
           .optimizer = static_cast<Optimizer>(i / 16),
           .weight_decay = random() % 3 == 0 ? 1.0 : 0,
           .average = random() % 3 == 0 ? 3U : 0,
           .batch_size = 1 + random() % 9},
          std::to_string(i)};
}

}  // namespace cda::test
