#pragma once

#include "engine/cuda/arrays.h"
#include "engine/engine.h"

namespace cda::gpu {

/// A tensor of parameters with its optimiser's moments.
struct Trainable {
  DeviceMatrix value;
  DeviceMatrix first_moment;
  DeviceMatrix second_moment;

  Learner learner() const {
    return {value.cells(), first_moment.cells().values, second_moment.cells().values};
  }
};

/// A network as it lies in a GPU's memory.
struct DeviceNetwork {
  Network settings;  ///< Its precision is never `automatic`.
  Trainable encoder;
  Trainable decoder;
  Trainable hidden_bias;
  Trainable visible_bias;
  Array<Field> fields;  ///< Those of the settings, or the one of a softmax head.
  std::size_t field_count = 0;
  Array<std::size_t> field_of;  ///< For each column in the settings' fields.

  bool tied() const { return decoder.value.rows() == 0; }
  bool has_bf16() const { return settings.precision == Precision::bf16; }
  const DeviceMatrix& decoding() const { return tied() ? encoder.value : decoder.value; }
  std::size_t units() const { return encoder.value.rows(); }
  std::size_t inputs() const { return encoder.value.cols(); }
  std::size_t outputs() const { return visible_bias.value.cols(); }
};

}  // namespace cda::gpu
