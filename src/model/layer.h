#pragma once

#include <optional>
#include <span>

#include "cda/network.h"
#include "core/random.h"

namespace cda {

constexpr double unit_threshold = 1;
constexpr double norm_epsilon = 1e-5;

/// One row on its way through a layer.
struct LayerRow {
  const Layer& layer;
  std::span<const double> x;  ///< The layer's input.
  std::optional<Key> key;     ///< Picks what drops out. There is none outside training.
};

/// What a layer without parameters computes, in float64. The reference engine runs this, and so does the CPU
/// engine where it has no kernel.
struct LayerEquations {
  /// Replaces x by y.
  void (*forward)(const LayerRow& row, std::span<double> values);
  /// Replaces dL/dy by dL/dx.
  void (*backward)(const LayerRow& row, std::span<double> gradient);
};

/// For any type but `linear`.
const LayerEquations& equations_of(LayerType type);

}  // namespace cda
