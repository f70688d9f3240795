// Each step is fitted to the output of the steps before it, by applying the unfinished preparation.

#include <cmath>
#include <numeric>

#include "core/chunks.h"
#include "core/moments.h"
#include "core/random.h"
#include "modality/checks.h"
#include "prepare/bounds.h"
#include "prepare/coding.h"
#include "prepare/counts.h"
#include "prepare/preparation.h"
#include "prepare/principal_components.h"

namespace cda {
namespace {

constexpr std::size_t least_rows_for_components = 20'000;
constexpr std::size_t rows_for_a_component = 40;
constexpr std::size_t rows_for_bins = 100'000;
constexpr std::size_t cells_for_bins = 5'000'000;
constexpr std::size_t rows_for_magnitudes = 8000;

void fit_columns(const Rows& rows, bool standardize, const Context& context, Preparation& preparation) {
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
  preparation.mean = moments.means();
  if (standardize) preparation.spread = moments.spreads();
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

Magnitude measure(const Preparation& preparation, const Rows& rows, const Context& context) {
  double squares = 0;
  double contrasts = 0;
  for_each_chunk(rows.count(), rows.width(), "measuring", context, [&](std::size_t first, std::size_t count) {
    const Prepared prepared = prepare(preparation, rows, first, count);
    for (const double value : prepared.inputs.values()) squares += value * value;
    contrasts = std::accumulate(prepared.contrasts.begin(), prepared.contrasts.end(), contrasts);
  });
  const auto count = static_cast<double>(rows.count());
  const auto root =
      static_cast<float>(std::sqrt(squares / count / static_cast<double>(preparation.output_width())));
  return {std::isnormal(root) ? root : 1, static_cast<float>(contrasts / count)};
}

}  // namespace

Rows sample_of(const Rows& rows, std::size_t count, std::uint64_t seed) {
  if (rows.count() <= count) return rows;
  std::vector<std::size_t> chosen = Key(seed, Purpose::whitening).at(0).permutation(rows.count());
  chosen.resize(count);
  std::ranges::sort(chosen);
  return rows.select(std::move(chosen));
}

Preparation fit_preparation(const Rows& rows, const Config& config, const Context& context) {
  Preparation preparation{.width = rows.width()};
  require_suitable(rows, config.loss);
  if (config.loss == Loss::by_column) {
    const Rows sample = sample_of(rows, std::min(rows_for_bins, cells_for_bins / rows.width()), config.seed);
    preparation.codings = fit_codings(sample, rows.source().columns(), config.bins);
    return preparation;
  }
  if (config.loss == Loss::multinomial) {
    preparation.typical_total = median_total(sample_of(rows, rows_for_magnitudes, config.seed));
    preparation.size_factors = config.size_factors;
    return preparation;
  }
  if (!config.standardize && config.components == 0 && !config.even_contrast) {
    if (rows.range().min >= 0 && rows.range().max <= 1) return preparation;
    for (const auto [low, high] : column_bounds(sample_of(rows, rows_for_magnitudes, config.seed))) {
      preparation.pepper = std::min(preparation.pepper, low);
      preparation.salt = std::max(preparation.salt, high);
    }
    return preparation;
  }
  // Centred inputs have no extremes to speak of, so salt and pepper lie two standard deviations out.
  preparation.pepper = -2;
  preparation.salt = 2;
  fit_columns(rows, config.standardize, context, preparation);

  const Rows few = sample_of(rows, rows_for_magnitudes, config.seed);
  if (config.components > 0) {
    const Rows sample = sample_of(
        rows, std::max(least_rows_for_components, rows_for_a_component * config.components), config.seed);
    const Sweep sweep = [&](const auto& visit) {
      for_each_chunk(sample.count(), sample.width(), "whitening", context,
                     [&](std::size_t first, std::size_t count) {
                       visit(prepare(preparation, sample, first, count).inputs);
                     });
    };
    PrincipalComponents components =
        principal_components(sweep, sample.count(), rows.width(), config.components, config.seed);
    preparation.basis = std::move(components.basis);
    preparation.gain = half_whitening_gains(components.variances);
  } else if (config.even_contrast) {
    preparation.gain = Matrix(1, rows.width(), 1 / measure(preparation, few, context).root_mean_square);
  }
  if (config.even_contrast) {
    preparation.contrast_gain = 1;
    const Magnitude evened = measure(preparation, few, context);
    preparation.contrast_gain = 1 / evened.root_mean_square;
    preparation.typical_contrast = evened.mean_contrast;
  }
  return preparation;
}

}  // namespace cda
