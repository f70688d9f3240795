#include "model/parameters.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/random.h"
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

/// Where a part starts in the values of the tensor `name`, and its shape there.
struct Window {
  std::size_t start;
  std::size_t rows;
  std::size_t cols;
};

Window window_of(std::string_view name, const Matrix& whole, const Part& part) {
  if (whole.empty()) return {0, 0, 0};
  if (name == "hidden_bias") return {part.first, 1, part.count};
  if (name == "visible_bias") return {part.decoder * whole.cols(), 1, whole.cols()};
  return {part.first * whole.cols(), part.count, whole.cols()};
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
          .visible_bias = Matrix(decoder_count(config), inputs)};
}

Parameters part_of(const Parameters& whole, const Part& part) {
  Parameters values;
  for_each_tensor(
      [&](const char* name, Matrix& out, const Matrix& in) {
        const auto [start, rows, cols] = window_of(name, in, part);
        out = Matrix(rows, cols);
        std::copy_n(in.data() + start, rows * cols, out.data());
      },
      values, whole);
  return values;
}

void replace_part(Parameters& whole, const Part& part, const Parameters& values) {
  for_each_tensor(
      [&](const char* name, Matrix& out, const Matrix& in) {
        std::ranges::copy(in.values(), out.data() + window_of(name, out, part).start);
      },
      whole, values);
}

Parameters with_one_decoder(Parameters parameters) {
  if (parameters.visible_bias.rows() == 1) return parameters;
  const Matrix biases = std::exchange(parameters.visible_bias, Matrix(1, parameters.visible_bias.cols()));
  const float share = 1 / static_cast<float>(biases.rows());
  if (parameters.decoder.empty()) parameters.decoder = parameters.encoder;
  for (float& weight : parameters.decoder.values()) weight *= share;
  for (std::size_t i = 0; i < biases.values().size(); ++i) {
    parameters.visible_bias(0, i % biases.cols()) += share * biases.values()[i];
  }
  return parameters;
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
