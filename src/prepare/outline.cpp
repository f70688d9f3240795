#include "prepare/outline.h"

#include <algorithm>
#include <cmath>

#include "core/blocks.h"
#include "core/product.h"
#include "prepare/bounds.h"
#include "prepare/mixture.h"
#include "prepare/preparation.h"

namespace cda {
namespace {

constexpr std::size_t most_rows = 4000;
constexpr std::size_t most_axes = 24;

/// The way to the leading principal components: the layer's own, if it has enough.
Preparation projection_for(const Rows& scaled_rows, const Layer& layer, const Context& context) {
  const Preparation& own = layer.preparation;
  // With more axes, the rows would lie within their span.
  const std::size_t count =
      std::min({most_axes, own.width, std::max<std::size_t>(scaled_rows.count() / 5, 1)});
  if (own.basis.rows() >= count) {
    return {.width = own.width,
            .mean = own.mean,
            .spread = own.spread,
            .basis = block_of(own.basis, count, 0, own.width),
            .gain = block_of(own.gain, 1, 0, count)};
  }
  const Config config{
      .seed = layer.config.seed, .standardize = layer.config.standardize, .components = count};
  return fit_preparation(scaled_rows, config, context);
}

}  // namespace

Prior fit_outline(const Rows& rows, const Layer& layer) {
  if (layer.config.loss == Loss::by_column || layer.config.loss == Loss::multinomial) return {};
  const Context silent;  // The work is too short for progress.
  const Rows sample = sample_of(rows, most_rows, layer.config.seed);
  const Preparation projection = projection_for(sample, layer, silent);
  Mixture mixture = fit_mixture(prepare(projection, sample, silent).to_matrix(), layer.config.seed);

  Prior outline{.mean = projection.mean,
                .axes = projection.basis,
                .shares = std::move(mixture.shares),
                .centres = std::move(mixture.centres),
                .factors = std::move(mixture.factors),
                .lowest = Matrix(1, rows.width()),
                .highest = Matrix(1, rows.width())};
  for (std::size_t a = 0; a < outline.axes.rows(); ++a) {
    for (std::size_t j = 0; j < outline.axes.cols(); ++j)
      outline.axes(a, j) *= (projection.spread.empty() ? 1 : projection.spread(0, j)) / projection.gain(0, a);
  }
  const std::vector<Bounds> bounds = column_bounds(sample);
  std::ranges::transform(bounds, outline.lowest.data(), &Bounds::low);
  std::ranges::transform(bounds, outline.highest.data(), &Bounds::high);
  return outline;
}

Matrix draw_from(const Prior& outline, Key key, std::size_t first, std::size_t count) {
  const std::size_t axes = outline.axes.rows();
  Matrix points(count, axes);
  Matrix rows(count, outline.mean.cols());
  for (std::size_t i = 0; i < count; ++i) {
    const Key row_key = key.at(first + i);
    std::size_t k = 0;
    for (float u = row_key.uniform(axes); k + 1 < outline.shares.cols() && u >= outline.shares(0, k); ++k)
      u -= outline.shares(0, k);
    std::ranges::copy(outline.centres.row(k), points.row(i).begin());
    for (std::size_t b = 0; b < axes; ++b) {
      const auto normal = static_cast<float>(row_key.normal(b));
      for (std::size_t a = b; a < axes; ++a) points(i, a) += outline.factors(k * axes + a, b) * normal;
    }
    std::ranges::copy(outline.mean.values(), rows.row(i).begin());
  }
  multiply(points, outline.axes, rows.data(), 1);
  clip_to(outline, rows);
  return rows;
}

void clip_to(const Prior& outline, Matrix& rows) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < rows.cols(); ++j)
      rows(i, j) = std::min(std::max(rows(i, j), outline.lowest(0, j)), outline.highest(0, j));
  }
}

}  // namespace cda
