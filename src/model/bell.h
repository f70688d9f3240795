#pragma once

#include <cmath>

#include "core/anywhere.h"

namespace cda {

/// Free logits count for less than the bell, so that a number leaves its shape only slowly.
constexpr float free_logit_weight = 0.2F;

/// The log-density of a hyperbolic distribution, which has a Gaussian's middle and exponential tails, at t:
///   height = −4 √(1 + z² / 4),   z = (t − centre) · e^sharpness
template <class Real>
class Bell {
 public:
  static constexpr float sharpest = 4;  ///< The bell is then far narrower than a bin.

  struct Slopes {
    Real by_centre;
    Real by_sharpness;
  };

  CDA_ANYWHERE Bell(Real centre, Real sharpness)
      : centre_(centre),
        scale_(std::exp(std::fmin(sharpness, Real{sharpest}))),
        is_capped_(sharpness > sharpest) {}

  CDA_ANYWHERE Real height(Real t) const { return -4 * root(z(t)); }

  /// A bin's logit, from its position and its free logit.
  CDA_ANYWHERE Real logit(Real t, Real free) const { return height(t) + free_logit_weight * free; }

  CDA_ANYWHERE Slopes slopes(Real t) const {
    const Real pull = z(t) / root(z(t));
    return {pull * scale_, is_capped_ ? 0 : -pull * z(t)};
  }

 private:
  CDA_ANYWHERE Real z(Real t) const { return (t - centre_) * scale_; }
  CDA_ANYWHERE static Real root(Real z) { return std::sqrt(1 + z * z / 4); }

  Real centre_;
  Real scale_;
  bool is_capped_;
};

}  // namespace cda
