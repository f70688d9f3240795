#include "modality/dense/fit.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "core/chunks.h"
#include "core/moments.h"
#include "data/bounds.h"
#include "data/sampling.h"
#include "modality/dense/principal_components.h"
#include "modality/modality.h"
#include "model/transforms/scaling.h"

namespace cda {
namespace {

constexpr std::size_t least_rows_for_components = 20'000;
constexpr std::size_t rows_for_a_component = 40;
constexpr std::size_t rows_for_magnitudes = 8000;

std::shared_ptr<Standardize> fit_columns(const Rows& rows, bool standardize, const Context& context) {
  std::vector<float> row(rows.width());
  ColumnMoments moments(row.size());
  for_each_chunk(rows.count(), row.size(), "measuring", context, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      rows.read(i, row);
      moments.add(row);
    }
  });
  if (rows.count() > 1 && moments.mean_variance(0, row.size()) == 0) {
    context.warn(
        "Every column is constant in float32, which keeps 7 digits. Subtract any large offset first.");
  }
  return std::make_shared<Standardize>(moments.means(), standardize ? moments.spreads() : Matrix());
}

/// gain_i ∝ (λ_i + ε)^−¼, scaled so that the mean of z² is 1. ε keeps empty directions from blowing up.
Matrix half_whitening_gains(const std::vector<double>& variances) {
  const auto count = static_cast<double>(variances.size());
  const double epsilon = 1e-3 * std::accumulate(variances.begin(), variances.end(), 0.0) / count;
  Matrix gains(1, variances.size(), 1);
  if (epsilon == 0) return gains;
  double mean_square = 0;
  for (const double variance : variances) mean_square += variance / std::sqrt(variance + epsilon) / count;
  for (std::size_t i = 0; i < variances.size(); ++i) {
    gains(0, i) = static_cast<float>(std::pow(variances[i] + epsilon, -0.25) / std::sqrt(mean_square));
  }
  return gains;
}

struct Magnitude {
  float root_mean_square;  ///< 1 in place of 0.
  float mean_contrast;
};

Magnitude measure(const Transforms& transforms, const Rows& rows, const Context& context) {
  double squares = 0;
  double contrasts = 0;
  for_each_chunk(rows.count(), rows.width(), "measuring", context, [&](std::size_t first, std::size_t count) {
    const Batch batch = transformed(transforms, rows, first, count);
    for (const double value : batch.values.values()) squares += value * value;
    contrasts = std::accumulate(batch.scales.begin(), batch.scales.end(), contrasts);
  });
  const auto count = static_cast<double>(rows.count());
  const auto root =
      static_cast<float>(std::sqrt(squares / count / static_cast<double>(transforms.back()->output_width())));
  return {std::isnormal(root) ? root : 1, static_cast<float>(contrasts / count)};
}

}  // namespace

// Each step is fitted to the output of the steps before it.
Transforms fit_scaling(const Rows& rows, const Config& config, const Context& context) {
  if (!config.standardize && config.components == 0 && !config.even_contrast) return {};
  Transforms steps{fit_columns(rows, config.standardize, context)};
  const Rows few = sample_of(rows, rows_for_magnitudes, config.seed);
  if (config.components > 0) {
    const Rows sample = sample_of(
        rows, std::max(least_rows_for_components, rows_for_a_component * config.components), config.seed);
    const Sweep sweep = [&](const auto& visit) {
      for_each_chunk(sample.count(), sample.width(), "whitening", context,
                     [&](std::size_t first, std::size_t count) {
                       visit(transformed(steps, sample, first, count).values);
                     });
    };
    PrincipalComponents components =
        principal_components(sweep, sample.count(), rows.width(), config.components, config.seed);
    steps.push_back(
        std::make_shared<Whiten>(std::move(components.basis), half_whitening_gains(components.variances)));
  } else if (config.even_contrast) {
    steps.push_back(std::make_shared<Whiten>(
        Matrix(), Matrix(1, rows.width(), 1 / measure(steps, few, context).root_mean_square)));
  }
  if (!config.even_contrast) return steps;
  const auto contrast = std::make_shared<EvenContrast>(steps.back()->output_width(), 1, 1);
  steps.push_back(contrast);
  const Magnitude evened = measure(steps, few, context);
  contrast->gain = 1 / evened.root_mean_square;
  contrast->typical = evened.mean_contrast;
  return steps;
}

Rows fenced(const Rows& rows, std::uint64_t seed) {
  std::vector<Bounds> fences = column_bounds(sample_of(rows, rows_for_magnitudes, seed));
  for (Bounds& bounds : fences) bounds = bounds.fence();
  return rows.derived(std::make_shared<FencedSource>(rows, std::move(fences)));
}

void Modality::fit(Autoencoder& autoencoder, const Rows& rows, const Context& context) const {
  autoencoder.transforms = fit_scaling(rows, autoencoder.config, context);
  if (!autoencoder.transforms.empty()) {  // Centred inputs have no extremes to speak of.
    autoencoder.pepper = -2;
    autoencoder.salt = 2;
  } else if (rows.range().min < 0 || rows.range().max > 1) {
    for (const auto [low, high] :
         column_bounds(sample_of(rows, rows_for_magnitudes, autoencoder.config.seed))) {
      autoencoder.pepper = std::min(autoencoder.pepper, low);
      autoencoder.salt = std::max(autoencoder.salt, high);
    }
  }
}

}  // namespace cda
