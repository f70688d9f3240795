#pragma once

#include <cstdint>
#include <vector>

#include "engine/cuda/arrays.h"
#include "engine/engine.h"

namespace cda::gpu {

/// The values of one batch on their way through a network.
struct DeviceValues {
  std::vector<DeviceMatrix> inputs;   ///< X̃, for each group.
  std::vector<DeviceMatrix> outputs;  ///< Of each layer.
  DeviceMatrix moments;               ///< For a norm.
  /// A product needs aligned columns, so each group but the first has its own, which are then copied into
  /// place.
  DeviceMatrix group_part;
};

/// A network as it lies in a GPU's memory.
struct DeviceNetwork {
  /// Throws InputError if there is no kernel for a part of the setup.
  DeviceNetwork(Gpu& device, EngineSetup given, const EngineState& state);

  DeviceValues values_for(std::size_t rows, const Objective& groups) const;

  /// Runs all layers. In training, the timetable's steps pick what drops out.
  void forward(const DeviceValues& values, const Objective& groups, Precision precision,
               const Timetable& timetable = {}) const;

  /// Launches layer k's work on each cell, which `cells` has the places of.
  void launch_layer(std::size_t k, LayerCells cells, const DeviceValues& values) const;

  /// Copies `count` columns.
  void copy(const Cells& from, const Cells& to, std::size_t rows, std::size_t count) const;

  DeviceTensor tensor(std::size_t index) const;
  bool has_bf16() const { return setup.precision == Precision::bf16; }

  Gpu& gpu;
  EngineSetup setup;  ///< Its precision is never `automatic`.
  std::vector<Learnt<DeviceMatrix>> tensors;
  std::vector<Array<Activation>> activations;  ///< For each layer, those of its columns.
  Array<Field> fields;
  Array<std::size_t> field_of;  ///< For each input.
  Array<Output> runs;
  Array<float> positions;
  Array<std::uint32_t> revealed_by;
};

inline Cells from_column(Cells cells, std::size_t first) {
  return {cells.values + first, cells.rounded != nullptr ? cells.rounded + first : nullptr, cells.stride};
}

}  // namespace cda::gpu
