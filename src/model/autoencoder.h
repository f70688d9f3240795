#pragma once

#include <cstdint>

#include "cda/model.h"
#include "model/noise.h"

namespace cda {

/// Makes the network that the config and the transforms call for.
void lay_out(Autoencoder& autoencoder);

/// Gives each member its seeded initial weights.
void initialise(Autoencoder& autoencoder);

/// Members differ in their initial weights, their order of rows and their noise.
constexpr std::uint64_t member_seed(std::uint64_t seed, std::size_t member) {
  return member == 0 ? seed : mix64(mix64(seed) + member);
}

inline Noise noise_of(const Autoencoder& autoencoder) {
  return {autoencoder.config.corruption, autoencoder.config.seed, autoencoder.pepper, autoencoder.salt,
          static_cast<float>(autoencoder.config.max_noise)};
}

/// Whether the layer above takes log(|W x + b| / response_spread + 0.3) in place of the features.
inline bool hands_up_magnitudes(const Config& config) {
  return config.activation == Activation::thresholded && config.depth == 1;
}
constexpr float response_floor = 0.3F;

/// Block `s` of an autoencoder whose blocks are independent, as a network of its own over the same
/// parameters.
Network independent_block(const Autoencoder& autoencoder, std::size_t s);

}  // namespace cda
