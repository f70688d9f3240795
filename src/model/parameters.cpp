#include "model/parameters.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "model/config.h"

namespace cda {
namespace {

Matrix uniform_weights(Key key, std::size_t units, std::size_t inputs, float bound) {
  Matrix weights(units, inputs);
  for (std::size_t unit = 0; unit < units; ++unit) {
    const Key row = key.at(unit);
    for (std::size_t i = 0; i < inputs; ++i) weights(unit, i) = bound * (2 * row.uniform(i) - 1);
  }
  return weights;
}

}  // namespace

Parameters initial_parameters(const Config& config, std::size_t inputs) {
  const std::size_t units = total_units(config);
  // Uniform on ±a has a standard deviation of a / √3.
  const double unscaled = config.init == Init::glorot ? std::sqrt(6.0 / static_cast<double>(inputs + units))
                                                      : 0.5 * std::sqrt(3.0 / static_cast<double>(inputs));
  const auto bound = static_cast<float>(config.init_scale * unscaled);
  return {.encoder = uniform_weights(Key(config.seed, Purpose::encoder), units, inputs, bound),
          .decoder = config.tied ? Matrix()
                                 : uniform_weights(Key(config.seed, Purpose::decoder), units, inputs, bound),
          .hidden_bias = Matrix(1, units),
          .visible_bias = Matrix(1, inputs)};
}

bool all_finite(const Parameters& parameters) {
  bool finite = true;
  for_each_tensor(
      [&](const char*, const Matrix& tensor) {
        finite = finite && std::ranges::all_of(tensor.values(), [](float x) { return std::isfinite(x); });
      },
      parameters);
  return finite;
}

}  // namespace cda
