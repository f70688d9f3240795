#include "modality/dense/prior.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/product.h"
#include "data/bounds.h"
#include "data/sampling.h"
#include "modality/dense/fit.h"
#include "modality/dense/mixture.h"
#include "modality/modality.h"
#include "model/transforms/scaling.h"

namespace cda {
namespace {

constexpr std::size_t most_prior_rows = 4000;
constexpr std::size_t most_axes = 24;

/// The way to the leading principal components: the autoencoder's own, if it has enough.
Transforms projection_for(const Rows& rows, const Autoencoder& autoencoder) {
  // With more axes, the rows would lie within their span.
  const std::size_t count = std::min({most_axes, rows.width(), std::max<std::size_t>(rows.count() / 5, 1)});
  const auto* own = find_transform<Whiten>(autoencoder.transforms);
  if (own == nullptr || own->basis.rows() < count)
    return fit_scaling(
        rows,
        {.seed = autoencoder.config.seed, .standardize = autoencoder.config.standardize, .components = count},
        {});
  return {autoencoder.transforms[0],
          std::make_shared<Whiten>(copy_of({own->basis.data(), count, rows.width()}),
                                   copy_of(columns(own->gain, 0, count)))};
}

}  // namespace

Prior Modality::fit_prior(const Autoencoder& autoencoder, const Rows& rows) const {
  const Rows sample = sample_of(rows, most_prior_rows, autoencoder.config.seed);
  const Transforms projection = projection_for(sample, autoencoder);
  const auto& centring = dynamic_cast<const Standardize&>(*projection[0]);
  const auto& whitening = dynamic_cast<const Whiten&>(*projection[1]);
  Mixture mixture = fit_mixture(transformed(projection, sample, {}).to_matrix(), autoencoder.config.seed);
  Prior prior{centring.mean,
              whitening.basis,
              std::move(mixture.shares),
              std::move(mixture.centres),
              std::move(mixture.factors),
              Matrix(1, rows.width()),
              Matrix(1, rows.width())};
  for (std::size_t a = 0; a < prior.axes.rows(); ++a) {
    for (std::size_t j = 0; j < prior.axes.cols(); ++j)
      prior.axes(a, j) *= (centring.spread.empty() ? 1 : centring.spread(0, j)) / whitening.gain(0, a);
  }
  const std::vector<Bounds> bounds = column_bounds(sample);
  std::ranges::transform(bounds, prior.lowest.data(), &Bounds::low);
  std::ranges::transform(bounds, prior.highest.data(), &Bounds::high);
  return prior;
}

Matrix draw_from(const Prior& prior, Key key, std::size_t first, std::size_t count) {
  const std::size_t axes = prior.axes.rows();
  Matrix points(count, axes);
  Matrix rows(count, prior.mean.cols());
  for (std::size_t i = 0; i < count; ++i) {
    const Key row_key = key.at(first + i);
    std::size_t k = 0;
    for (float u = row_key.uniform(axes); k + 1 < prior.shares.cols() && u >= prior.shares(0, k); ++k)
      u -= prior.shares(0, k);
    std::ranges::copy(prior.centres.row(k), points.row(i).begin());
    for (std::size_t b = 0; b < axes; ++b) {
      const auto normal = static_cast<float>(row_key.normal(b));
      for (std::size_t a = b; a < axes; ++a) points(i, a) += prior.factors(k * axes + a, b) * normal;
    }
    std::ranges::copy(prior.mean.values(), rows.row(i).begin());
  }
  multiply(points, prior.axes, rows.data(), 1);
  clip_to(prior, rows);
  return rows;
}

void clip_to(const Prior& prior, Matrix& rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < rows.cols(); ++j)
      rows(i, j) = std::min(std::max(rows(i, j), prior.lowest(0, j)), prior.highest(0, j));
  }
}

}  // namespace cda
