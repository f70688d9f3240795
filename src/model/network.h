#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "cda/network.h"

namespace cda {

/// Appends y = W x + b, with new tensors. A decoder's weights lie transposed.
void add_linear(Network& network, std::size_t width, Tensor weights, Tensor bias, bool is_transposed = false);

/// Appends the hidden layers and the decoder that `config` asks for, to a network that has inputs and
/// outputs.
void add_layers(Network& network, const Config& config);

/// Seeded weights and zero biases. They depend on the total of the units, and not on its split.
Parameters initial_parameters(const Network& network, const Config& config, std::uint64_t seed);

/// The layers from value `from` to value `to`, over the same parameters.
Network layers_of(Network network, std::size_t from, std::size_t to);

/// The layers up to the features. There, a thresholded unit is a rectifier.
Network encoder_of(const Network& network);

/// `count` of the first layer's units from `first` on, with one row of the visible bias, over the same
/// parameters. Only the layers up to the first residual path may be among the network's.
Network block_of(Network network, std::size_t first, std::size_t count, std::size_t decoder = 0);

/// Turns S independent decoders into the one that takes the mean of their outputs. Others stay as they are.
void join_decoders(Network& network, Parameters& parameters);

inline bool all_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
}

}  // namespace cda
