#pragma once

// The scalar definition of a step's element-wise work in float32. The GPU runs it, and the CPU engine's
// vector kernels are tested against it.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "cda/options.h"
#include "core/anywhere.h"
#include "model/layer.h"

namespace cda {

constexpr double adam_square_decay = 0.99;
constexpr double adam_epsilon = 1e-8;

using Bf16 = std::uint16_t;

/// The constants of one update:  m ← decay · m + gain · g;  v ← β v + (1 − β) g²;
/// θ ← shrink · θ − rate · m / (√v + epsilon), less whichever moments are absent;  mean ← mean + pull (θ −
/// mean).
struct Update {
  float rate = 0;
  float decay = 0;
  float gain = 1;
  float epsilon = 0;
  float shrink = 1;
  float pull = 0;
};

/// Where a parameter lies, with its moments and its running mean. Those that are not kept are null.
struct Learner {
  float* theta = nullptr;
  float* m = nullptr;
  float* v = nullptr;
  float* mean = nullptr;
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
  if (activation == Activation::silu) return a * sigmoid(a);
  return a <= (activation == Activation::thresholded ? static_cast<float>(unit_threshold) : 0) ? 0 : a;
}

/// dy/da
CDA_ANYWHERE inline float slope(Activation activation, float a) {
  const float s = sigmoid(a);
  if (activation == Activation::sigmoid) return s * (1 - s);
  if (activation == Activation::silu) return s * (1 + a * (1 - s));
  return activate(activation, a) > 0 ? 1 : 0;
}

/// cross-entropy: L = max(a, 0) + log(1 + e^−|a|) − x a;   dL/da = σ(a) − x
/// squared:       L = (a − x)²;                            dL/da = 2 (a − x)
CDA_ANYWHERE inline LossAndError loss_and_error(Loss loss, float x, float a) {
  if (std::isnan(x)) return {0, 0};
  if (loss != Loss::cross_entropy) return {(a - x) * (a - x), 2 * (a - x)};
  return {(a > 0 ? a : 0) + std::log1p(std::exp(-std::abs(a))) - x * a, sigmoid(a) - x};
}

/// Changes the parameter `i` places on.
CDA_ANYWHERE inline void descend(const Update& update, float g, const Learner& at, std::size_t i) {
  float direction = g;
  if (at.m != nullptr) direction = at.m[i] = update.decay * at.m[i] + update.gain * g;
  if (at.v != nullptr) {
    at.v[i] =
        static_cast<float>(adam_square_decay) * at.v[i] + static_cast<float>(1 - adam_square_decay) * g * g;
    direction /= std::sqrt(at.v[i]) + update.epsilon;
  }
  at.theta[i] = update.shrink * at.theta[i] - update.rate * direction;
  if (at.mean != nullptr) at.mean[i] += update.pull * (at.theta[i] - at.mean[i]);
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
