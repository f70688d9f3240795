#pragma once

// The scalar definition of a step's element-wise work in float32. The GPU runs it, and the CPU engine's
// vector kernels are tested against it.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "cda/options.h"
#include "core/anywhere.h"

namespace cda {

constexpr double unit_threshold = 1;
constexpr double adam_square_decay = 0.99;
constexpr double adam_epsilon = 1e-8;

using Bf16 = std::uint16_t;

/// The constants of one update:  m ← decay · m + gain · g;  v ← β v + (1 − β) g²;
/// θ ← θ − rate · m, or θ − rate · m / (√v + epsilon) where there is a v.
struct Update {
  float rate;
  float decay;
  float gain;
  float epsilon;
};

struct LossAndError {
  float loss;
  float error;  ///< dL/da
};

namespace scalar {

/// σ(a) = 1 / (1 + e) for a ≥ 0, else e / (1 + e), where e = e^−|a|.
CDA_ANYWHERE inline float sigmoid(float a) {
  const float e = std::exp(-std::abs(a));
  return (a < 0 ? e : 1) / (1 + e);
}

/// y = h(a). NaN passes, so that it reaches the loss.
CDA_ANYWHERE inline float activate(Activation activation, float a) {
  if (activation == Activation::sigmoid) return sigmoid(a);
  return a <= (activation == Activation::thresholded ? static_cast<float>(unit_threshold) : 0) ? 0 : a;
}

/// dy/da, from y.
constexpr float slope(Activation activation, float y) {
  if (activation == Activation::sigmoid) return y * (1 - y);
  return y > 0 ? 1 : 0;
}

/// cross-entropy: L = max(a, 0) + log(1 + e^−|a|) − x a;   dL/da = σ(a) − x
/// squared:       L = (a − x)²;                            dL/da = 2 (a − x)
CDA_ANYWHERE inline LossAndError loss_and_error(Loss loss, float x, float a) {
  if (loss != Loss::cross_entropy) return {(a - x) * (a - x), 2 * (a - x)};
  return {(a > 0 ? a : 0) + std::log1p(std::exp(-std::abs(a))) - x * a, sigmoid(a) - x};
}

/// Returns the new θ. `v` is null for momentum.
CDA_ANYWHERE inline float updated(const Update& update, float g, float& m, float* v, float theta) {
  m = update.decay * m + update.gain * g;
  if (v == nullptr) return theta - update.rate * m;
  *v = static_cast<float>(adam_square_decay) * *v + static_cast<float>(1 - adam_square_decay) * g * g;
  return theta - update.rate * m / (std::sqrt(*v) + update.epsilon);
}

/// Rounds to the nearest, ties to even.
CDA_ANYWHERE inline Bf16 to_bf16(float value) {
  if (std::isnan(value)) return 0x7fc0;  // A GPU's NaN has every bit set, and would round up to 0.
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return static_cast<Bf16>((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

}  // namespace scalar
}  // namespace cda
