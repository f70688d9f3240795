#pragma once

#include <cstddef>

#include "cda/model.h"

namespace cda {

/// Calls visit(name, tensor of each of `p`...) for every tensor of a set of parameters.
template <class Visit, class... P>
void for_each_tensor(Visit&& visit, P&... p) {
  visit("encoder", p.encoder...);
  visit("decoder", p.decoder...);
  visit("hidden_bias", p.hidden_bias...);
  visit("visible_bias", p.visible_bias...);
}

template <class To, class From>
BasicParameters<To> converted(const BasicParameters<From>& from) {
  BasicParameters<To> to;
  for_each_tensor([](const char*, auto& out, const auto& in) { out = BasicMatrix<To>(in); }, to, from);
  return to;
}

template <class T>
BasicParameters<T> zeros_like(const BasicParameters<T>& shape) {
  BasicParameters<T> zeros;
  for_each_tensor([](const char*, auto& out, const auto& in) { out = BasicMatrix<T>(in.rows(), in.cols()); },
                  zeros, shape);
  return zeros;
}

/// Seeded weights and zero biases. They depend on the total of the units, and not on its split.
Parameters initial_parameters(const Config& config, std::size_t inputs);

/// One autoencoder among independent ones: some units, and their row of the visible bias.
struct Part {
  std::size_t first = 0;
  std::size_t count = 0;
  std::size_t decoder = 0;
};

Parameters part_of(const Parameters& whole, const Part& part);
void replace_part(Parameters& whole, const Part& part, const Parameters& values);

/// Turns S independent decoders into the one that takes their mean:  V / S, and the mean of the b′.
Parameters with_one_decoder(Parameters parameters);

bool all_finite(const Parameters& parameters);

}  // namespace cda
