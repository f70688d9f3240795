#pragma once

#include <span>
#include <string_view>

#include "cda/network.h"
#include "cda/options.h"

namespace cda {

/// The weight of a value's squared error beside its bins' log-loss, which is several times larger.
constexpr float value_weight = 4;

/// How many of a run's outputs come before its classes: a value, or a bell's centre and sharpness.
constexpr std::size_t outputs_before_classes(Loss loss) {
  return loss == Loss::by_column ? 1 : loss == Loss::conditional ? 2 : 0;
}

/// One row's run of outputs.
struct OutputRun {
  std::span<double> a;
  std::span<const double> x;         ///< The targets. A mean has none.
  std::span<const float> positions;  ///< Its part of `Network::positions`.
};

inline std::span<const float> positions_of(const Network& network, const Output& run) {
  return network.positions.empty() ? std::span<const float>()
                                   : std::span(network.positions).subspan(run.first, run.size);
}

/// What a run of outputs a says about its targets x. The reference engine runs this, and so does the CPU
/// engine where it has no kernel.
struct Likelihood {
  std::string_view name;  ///< As the option `loss` spells it.
  /// Returns the loss, and replaces a by dL/da.
  double (*loss)(const OutputRun& run);
  /// Replaces a by the mean of x.
  void (*mean)(const OutputRun& run);
  bool is_unbounded = false;  ///< x may be any number, so rows may be standardised and whitened first.
};

const Likelihood& likelihood_of(Loss loss);

}  // namespace cda
