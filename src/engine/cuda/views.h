#pragma once

// What kernels see of the GPU's memory. Every pointer is a device's.

#include <cstddef>
#include <cstdint>

#include "data/packing.h"
#include "engine/elementwise.h"

namespace cda::gpu {

/// A row-major matrix. For bf16 products it has a rounded copy, which `set` keeps up.
struct Cells {
  float* values = nullptr;
  Bf16* rounded = nullptr;
  std::size_t stride = 0;

  constexpr float operator()(std::size_t i, std::size_t j) const { return values[i * stride + j]; }
  CDA_ANYWHERE void set(std::size_t i, std::size_t j, float value) const {
    values[i * stride + j] = value;
    if (rounded != nullptr) rounded[i * stride + j] = scalar::to_bf16(value);
  }
};

/// A tensor with its optimiser's state, which has the same stride.
struct DeviceTensor {
  Cells cells;
  Learner learner;
  std::size_t index = 0;  ///< Among the network's.

  CDA_ANYWHERE void descend(std::size_t i, std::size_t j, float gradient, const Update& update) const {
    scalar::descend(update, gradient, learner, i * cells.stride + j);
    cells.set(i, j, cells(i, j));
  }
};

struct StoredRows {
  const void* packed = nullptr;
  Packing packing;
  std::size_t count = 0;

  constexpr float operator()(std::size_t place, std::size_t column) const {
    return packing.value(packed, place, column);
  }
};

/// All that differs from step to step. It lies in memory, so that one recorded step serves for every step.
struct StepRecord {
  std::uint64_t number;
  std::size_t first;  ///< Of its rows, among those of the span.
  std::size_t count;
  float error_scale;
};

/// The steps that the host has queued, and which of them is running.
struct Timetable {
  const StepRecord* steps = nullptr;
  const std::size_t* rows = nullptr;
  const Update* updates = nullptr;  ///< For each step, one for each tensor.
  std::size_t tensors = 0;
  std::size_t* cursor = nullptr;
  bool is_streamed = false;  ///< The stored rows are then only these steps', in their order.

  constexpr const StepRecord& step() const { return steps[*cursor]; }
  constexpr const Update& update(std::size_t tensor) const { return updates[*cursor * tensors + tensor]; }
  /// A short batch leaves rows of the workspace idle.
  constexpr bool has(std::size_t i) const { return i < step().count; }
  /// The index in the data of the batch's row i, which picks its noise.
  constexpr std::size_t row(std::size_t i) const { return rows[step().first + i]; }
  /// Where that row is stored.
  constexpr std::size_t place(std::size_t i) const { return is_streamed ? step().first + i : row(i); }
};

/// What a kernel that works by columns adds up.
struct Sums {
  double first;
  double second;
};

}  // namespace cda::gpu
