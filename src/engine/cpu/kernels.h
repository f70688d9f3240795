#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/elementwise.h"
#include "model/noise.h"

namespace cda::cpu {

/// The vector twins of maths/elementwise.h, over `n` values, compiled once for each instruction set.
struct Kernels {
  /// Noise::corrupt along a row.
  void (*corrupt)(const Noise& noise, float level, Key key, const float* clean, float* noisy, std::size_t n);
  /// out ← e^−|a|.
  void (*decay)(const float* a, float* out, std::size_t n);
  /// y ← h(a + bias). The bias may be null, and y may be a.
  void (*activate)(Activation activation, const float* bias, const float* a, float* y, std::size_t n);

  /// delta ← delta · h′(a).
  void (*apply_slope_at)(Activation activation, const float* a, float* delta, std::size_t n);

  /// y ← (x − mean) / σ, as in model/layer.cpp. y may be x.
  void (*normalise)(const float* x, float* y, std::size_t n);

  /// Replaces dL/dy by dL/dx for that.
  void (*backward_through_norm)(const float* x, float* delta, std::size_t n);

  /// Sets to 0 the values of the units from `first` on that drop out.
  void (*drop_out)(float share, Key key, std::size_t first, float* y, std::size_t n);
  /// delta ← delta · h′, with h′ found from y. That rules out SiLU.
  void (*apply_slope)(Activation activation, const float* y, float* delta, std::size_t n);
  /// Returns L(x, h′(a)), and replaces a by scale · dL/da.
  float (*loss_and_error)(Loss loss, const float* x, float scale, float* a, std::size_t n);
  void (*descend)(const Update& update, const float* g, const Learner& at, std::size_t n);

  /// sum ← sum + term.
  void (*add)(const float* term, float* sum, std::size_t n);
  /// Rounds to the nearest, ties to even.
  void (*to_bf16)(const float* values, Bf16* rounded, std::size_t n);
};

const Kernels& kernels();

}  // namespace cda::cpu
