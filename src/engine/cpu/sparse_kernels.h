#pragma once

#include <cstdint>
#include <span>

#include "engine/cpu/panel.h"

namespace cda::cpu {

/// The non-zero values of a vector, with their positions.
struct SparseVector {
  const std::uint32_t* indices;
  const float* values;
  std::size_t size;
};

/// Products of sparse vectors with the rows of a panel. They run on into its padding, which holds zeros.
struct SparseKernels {
  /// Lists the non-zero values among `n`, and returns how many. The lists need room for n + 16.
  std::size_t (*list_non_zeros)(const float* values, std::size_t n, std::uint32_t* indices, float* non_zeros);
  /// out += Σ_k values[k] · rows[indices[k]].
  void (*add_rows)(SparseVector weights, const View& rows, float* out);
  /// The same into `sum`, and in the same pass  dots[k] = vector · rows[indices[k]].
  void (*dot_and_add_rows)(const float* vector, SparseVector weights, const View& rows, float* dots,
                           float* sum);
};

const SparseKernels& sparse_kernels();

}  // namespace cda::cpu
