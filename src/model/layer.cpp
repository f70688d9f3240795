#include "model/layer.h"

#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace cda {
namespace {

using Values = std::span<double>;

/// h(a) and h′(a).
std::pair<double, double> value_and_slope(Activation activation, double a) {
  const double s = 1 / (1 + std::exp(-a));
  if (activation == Activation::sigmoid) return {s, s * (1 - s)};
  if (activation == Activation::silu) return {a * s, s * (1 + a * (1 - s))};
  const double slope = a > (activation == Activation::thresholded ? unit_threshold : 0) ? 1 : 0;
  return {slope * a, slope};
}

template <bool IsForward>
void apply_activation(const LayerRow& row, Values values) {
  for (std::size_t j = 0; const auto [count, activation] : row.layer.segments) {
    for (const std::size_t end = j + count; j < end; ++j) {
      const auto [value, slope] = value_and_slope(activation, row.x[j]);
      values[j] = IsForward ? value : slope * values[j];
    }
  }
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// y = (x − mean(x)) / σ, where σ = √(variance(x) + ε). Returns σ.
double normalise(Values values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (double& x : values) squares += std::pow(x -= mean, 2);
  const double sigma = std::sqrt(squares / static_cast<double>(values.size()) + norm_epsilon);
  for (double& x : values) x /= sigma;
  return sigma;
}

// dx = (dy − mean(dy) − y · mean(y dy)) / σ
void backward_through_norm(const LayerRow& row, Values gradient) {
  std::vector<double> y(row.x.begin(), row.x.end());
  const double sigma = normalise(y);
  const double mean = mean_of(gradient);
  const double along =
      std::inner_product(y.begin(), y.end(), gradient.begin(), 0.0) / static_cast<double>(y.size());
  for (std::size_t j = 0; j < y.size(); ++j) gradient[j] = (gradient[j] - mean - y[j] * along) / sigma;
}

// In training, a value becomes 0 where u < p. Otherwise it is multiplied by 1 − p, which is its mean.
void apply_dropout(const LayerRow& row, Values values) {
  const float p = row.layer.dropout;
  for (std::size_t j = 0; j < values.size(); ++j)
    values[j] *= !row.key ? 1 - p : row.key->uniform(j) < p ? 0.0F : 1.0F;
}

constexpr LayerEquations activation_layer{apply_activation<true>, apply_activation<false>};
constexpr LayerEquations norm_layer{[](const LayerRow& /*row*/, Values values) { normalise(values); },
                                    backward_through_norm};
constexpr LayerEquations dropout_layer{apply_dropout, apply_dropout};

}  // namespace

const LayerEquations& equations_of(LayerType type) {
  static const std::array all{activation_layer, norm_layer, dropout_layer};  // In the order of LayerType.
  return all.at(static_cast<std::size_t>(type) - 1);
}

}  // namespace cda
