#pragma once

#include <vector>

#include "engine/cpu/panel.h"
#include "engine/engine.h"

namespace cda::cpu {

/// A tensor with its optimiser's state.
struct Trainable : Learnt<Panel> {
  /// Takes the gradient of `n` values that lie together from (row, col) on.
  void apply(std::size_t row, std::size_t col, const float* gradient, std::size_t n, const Update& update) {
    const auto at = [&](Panel& panel) { return panel.empty() ? nullptr : panel.row(row) + col; };
    kernels().descend(update, gradient, {at(parameters), at(first_moment), at(second_moment), at(average)},
                      n);
    parameters.publish(row, 1);
  }
};

struct Weights {
  std::vector<Trainable> tensors;  ///< As the network's.
  bool is_by_input = false;  ///< The encoder lies transposed, a row for each input, to suit sparse inputs.
  bool bf16 = false;
};

}  // namespace cda::cpu
