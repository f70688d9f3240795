#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cda/options.h"

namespace cda {

/// All weights and biases of one network, in one buffer.
using Parameters = std::vector<float>;

/// A named row-major matrix among the parameters.
struct Tensor {
  std::string name;
  std::size_t offset = 0;
  std::size_t rows = 0;
  std::size_t cols = 0;
  bool is_bias = false;
  /// Its rows, or a bias's columns, belong to the first layer's units, and learn only when their block does.
  bool is_by_unit = false;
  double rate = 1;  ///< Its share of the learning rate.

  std::size_t size() const { return rows * cols; }
};

enum class LayerType { linear, activation, norm, dropout };

/// Neighbouring units that have the same activation.
struct Segment {
  std::size_t count = 0;
  Activation activation = Activation::sigmoid;
};

/// Layer k turns value k into value k + 1. Value 0 is the network's input.
struct Layer {
  LayerType type = LayerType::linear;
  std::size_t width = 0;  ///< Of its output.
  std::size_t skip = 0;   ///< Above 0, a residual path: value k + 1 − skip is added to its output.

  std::size_t weights = 0;  ///< A linear layer's tensors, by index. Tied layers share their weights.
  std::size_t bias = 0;
  bool is_transposed = false;     ///< The weights are inputs × outputs, as a decoder's are.
  std::vector<Segment> segments;  ///< Of an activation.
  float dropout = 0;
};

/// The inputs that make up one column of a table, which noise hits together.
struct Field {
  std::size_t first = 0;
  std::size_t size = 1;
};

/// A run of outputs under one likelihood. Its targets lie in the same places.
struct Output {
  Loss likelihood = Loss::squared;
  std::size_t first = 0;
  std::size_t size = 0;
};

/// A list of layers over one buffer of parameters, which it does not hold. The paper's model has three:
/// linear, activation, linear.
struct Network {
  std::size_t inputs = 0;
  std::vector<Field> fields;  ///< Empty where each input stands alone.
  std::vector<Layer> layers;
  std::vector<Tensor> tensors;
  std::size_t code = 0;  ///< The value that holds the features.
  std::vector<Output> outputs;
  std::vector<float>
      positions;  ///< For each output that is a bin under a bell, where it lies. It may be empty.
  /// For each output, the input that would give its target away. Under noise, it has a loss only where that
  /// input is 0. Empty if every output has a loss.
  std::vector<std::uint32_t> revealed_by;

  std::size_t width(std::size_t value) const { return value == 0 ? inputs : layers[value - 1].width; }
  std::size_t units() const { return width(1); }
  std::size_t output_width() const { return width(layers.size()); }
  std::size_t size() const { return tensors.empty() ? 0 : tensors.back().offset + tensors.back().size(); }
};

}  // namespace cda
