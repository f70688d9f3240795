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

bool all_finite(const Parameters& parameters);

}  // namespace cda
