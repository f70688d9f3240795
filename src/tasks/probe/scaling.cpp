#include "tasks/probe/scaling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tasks/probe/kernels.h"

namespace cda::probe {
namespace {

constexpr double least_spread = 1e-30;  // Below it, weights would overflow float32.
constexpr std::size_t columns_in_a_band = 1024;

struct Moments {
  std::vector<double> mean;
  std::vector<double> variance;
};

Moments column_moments(const Examples& examples) {
  const std::size_t cols = examples.features->cols();
  const float* origin = examples.row(0);  // Sums about a real row don't cancel when the mean is large.
  std::vector<double> sums(cols);
  std::vector<double> squares(cols);
#pragma omp parallel for schedule(static) if (examples.size() * cols > 1'000'000)
  for (std::size_t first = 0; first < cols; first += columns_in_a_band) {
    const std::size_t end = std::min(first + columns_in_a_band, cols);
    for (std::size_t i = 0; i < examples.size(); ++i) {
      const float* row = examples.row(i);
      for (std::size_t j = first; j < end; ++j) {
        const double offset = static_cast<double>(row[j]) - origin[j];
        sums[j] += offset;
        squares[j] += offset * offset;
      }
    }
  }
  Moments moments;
  for (std::size_t j = 0; j < cols; ++j) {
    const double offset = sums[j] / examples.size();
    moments.mean.push_back(origin[j] + offset);
    moments.variance.push_back(std::max(squares[j] / examples.size() - offset * offset, 0.0));
  }
  return moments;
}

}  // namespace

Scaling Scaling::standard(const Examples& examples) {
  const auto [means, variances] = column_moments(examples);
  Scaling scaling{.mean = {means.begin(), means.end()}, .constant = 1};
  for (std::size_t j = 0; j < means.size(); ++j) {
    const double spread = std::sqrt(variances[j]);
    const double rounding = 1e-6 * std::abs(means[j]);
    scaling.factor.push_back(spread > std::max(rounding, least_spread) ? 1 / spread : 0);
    scaling.mean_square.push_back(scaling.factor[j] > 0 ? 1 : 0);
  }
  return scaling;
}

Scaling Scaling::uniform(const Examples& examples) {
  const auto [means, variances] = column_moments(examples);
  std::vector<double> squares(means.size());
  for (std::size_t j = 0; j < means.size(); ++j) squares[j] = variances[j] + means[j] * means[j];
  const double spread = std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0) / squares.size());
  const double factor = spread > least_spread ? 1 / spread : 1;
  for (double& square : squares) {
    square *= factor * factor;
    if (square < least_spread * least_spread) square = 0;
  }
  return {.mean = std::vector<float>(means.size()),
          .factor = std::vector<float>(means.size(), factor),
          .mean_square = squares};
}

void Scaling::apply(const float* row, float* out) const {
  scale_row(row, mean.data(), factor.data(), features(), out);
  out[features()] = constant;
}

}  // namespace cda::probe
