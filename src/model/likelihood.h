#pragma once

#include <span>
#include <string_view>

#include "cda/options.h"

namespace cda {

/// The weight of a value's squared error beside its bins' log-loss, which is several times larger.
constexpr float value_weight = 4;

/// What a run of outputs a says about its targets x. The reference engine runs this, and so does the CPU
/// engine where it has no kernel.
struct Likelihood {
  std::string_view name;  ///< As the option `loss` spells it.
  /// Returns the loss, and replaces a by dL/da.
  double (*loss)(std::span<const double> x, std::span<double> a);
  /// Replaces a by the mean of x.
  void (*mean)(std::span<double> a);
  bool is_unbounded = false;  ///< x may be any number, so rows may be standardised and whitened first.
};

const Likelihood& likelihood_of(Loss loss);

}  // namespace cda
