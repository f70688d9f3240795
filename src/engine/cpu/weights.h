#pragma once

#include "engine/cpu/panel.h"
#include "engine/engine.h"

namespace cda::cpu {

/// A tensor of parameters with its optimiser's moments.
struct Trainable {
  Panel value;
  Panel first_moment;
  Panel second_moment;

  /// Takes the gradient of `n` values that lie together from (row, col) on. Without moments it is the update
  /// itself.
  void apply(std::size_t row, std::size_t col, const float* gradient, std::size_t n, const Update& update) {
    if (first_moment.empty()) {
      kernels().add(gradient, value.row(row) + col, n);
    } else {
      float* v = second_moment.empty() ? nullptr : second_moment.row(row) + col;
      kernels().update(update, gradient, first_moment.row(row) + col, v, value.row(row) + col, n);
    }
    value.publish(row, 1);
  }
};

struct Weights {
  Trainable encoder;
  Trainable decoder;
  Trainable hidden_bias;
  Trainable visible_bias;
  bool is_by_input = false;  ///< The encoder lies transposed, a row for each input, to suit sparse inputs.

  bool tied() const { return decoder.value.empty(); }
  const Panel& decoding() const { return tied() ? encoder.value : decoder.value; }
  std::size_t units() const { return hidden_bias.value.cols(); }
  std::size_t inputs() const { return is_by_input ? encoder.value.rows() : encoder.value.cols(); }
  std::size_t outputs() const { return visible_bias.value.cols(); }
};

}  // namespace cda::cpu
