#pragma once

#include <cstddef>

#include "engine/cpu/panel.h"

namespace cda::cpu {

/// The most rows, in a batch or in a tile of units, that the thin products take.
constexpr std::size_t thin = 48;

/// Products of panels that are long in one dimension only. There oneDNN spends as long on packing the
/// weights as on multiplying; these read them where they lie. They run on into the padding, which holds
/// zeros.
struct ThinKernels {
  /// out = a bᵀ, where both have their rows along the long dimension.
  void (*dot_rows)(const View& a, const View& b, float* out, std::size_t out_stride);
  /// out = a b, or out += a b, where b and out have their rows along the long dimension.
  void (*combine_rows)(const View& a, const View& b, bool adds, float* out, std::size_t out_stride);
};

const ThinKernels& thin_kernels();

}  // namespace cda::cpu
