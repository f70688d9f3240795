#pragma once

// What the engines work out alike from a setup, an objective and a step.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/elementwise.h"
#include "engine/engine.h"

namespace cda {

/// The part of a tensor that one update changes.
struct Slice {
  std::size_t tensor = 0;
  std::size_t row = 0;
  std::size_t rows = 0;
  std::size_t col = 0;
  std::size_t cols = 0;
  std::size_t group = 0;  ///< Whose units it belongs to, if the tensor is by unit.
};

/// All that learns under `objective`.
inline std::vector<Slice> learning_slices(const EngineSetup& setup, const Objective& objective) {
  std::vector<Slice> slices;
  for (std::size_t t = 0; setup.is_training && t < setup.network.tensors.size(); ++t) {
    const Tensor& tensor = setup.network.tensors[t];
    if (tensor.rate == 0) continue;
    if (!tensor.is_by_unit) slices.push_back({t, 0, tensor.rows, 0, tensor.cols});
    for (std::size_t g = 0; tensor.is_by_unit && g < objective.size(); ++g) {
      const auto [first, count] = std::pair(objective[g].first, objective[g].count);
      if (objective[g].learns)
        slices.push_back(tensor.is_bias ? Slice{t, 0, 1, first, count, g}
                                        : Slice{t, first, count, 0, tensor.cols, g});
    }
  }
  return slices;
}

/// Whether an output has a loss only where its `Network::revealed_by` input is 0 for the last group.
inline bool scores_only_hidden(const Network& network, const Objective& objective) {
  return !network.revealed_by.empty() && objective.back().level > 0;
}

/// The new weights' share in their running mean. Early ones are soon forgotten.
inline double averaging_share(const EngineSetup& setup, std::uint64_t age) {
  return std::max(1 / std::max(static_cast<double>(setup.average), 1.0), 9 / (static_cast<double>(age) + 8));
}

/// The factor on dL/da in the float32 engines. Plain SGD has its rate in there, which makes a gradient the
/// update itself, to be added straight to the weights.
inline float error_scale(const EngineSetup& setup, const Step& step) {
  const double factor = setup.optimizer == Optimizer::sgd ? -step.rate : 1;
  return static_cast<float>(factor / static_cast<double>(step.rows.size()));
}

/// Whether adding such a gradient is all of an update.
inline bool adds_gradients(const EngineSetup& setup) {
  return setup.optimizer == Optimizer::sgd && setup.weight_decay == 0 && setup.average == 0 &&
         std::ranges::all_of(setup.network.tensors,
                             [](const Tensor& tensor) { return tensor.rate == 0 || tensor.rate == 1; });
}

/// Adam's corrections for the moments' start at 0 are folded into its rate and epsilon.
inline Update update_for(const EngineSetup& setup, const Step& step, const Tensor& tensor) {
  const std::uint64_t age = tensor.is_by_unit ? step.block_age : step.age;
  const double rate = step.rate * tensor.rate;
  Update update{.rate = static_cast<float>(setup.optimizer == Optimizer::sgd ? -tensor.rate : rate),
                .decay = static_cast<float>(setup.momentum),
                .shrink = static_cast<float>(tensor.is_bias ? 1 : 1 - rate * setup.weight_decay),
                .pull = static_cast<float>(averaging_share(setup, age))};
  if (setup.optimizer != Optimizer::adam) return update;
  const auto t = static_cast<double>(age);
  const double root = std::sqrt(1 - std::pow(adam_square_decay, t));
  update.rate = static_cast<float>(rate * root / (1 - std::pow(setup.momentum, t)));
  update.gain = static_cast<float>(1 - setup.momentum);
  update.epsilon = static_cast<float>(adam_epsilon * root);
  return update;
}

}  // namespace cda
