// Fills gaps with a network that has no way to be told of one.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "core/product.h"
#include "modality/dense/prior.h"
#include "modality/modality.h"

namespace cda {
namespace {

constexpr int projections = 20;
constexpr std::size_t refinements = 4;
/// The network's part in each pass. Left to itself, it drifts in a large hole to whatever it likes best.
constexpr float network_share = 0.5F;
/// With more axes than this share of the columns, a projection would hand a gap's guess straight back.
constexpr std::size_t columns_to_an_axis = 4;

template <class Operation>
void with_mean(const Prior& prior, Matrix& rows, Operation operation) {
  for (std::size_t i = 0; i < rows.rows(); ++i)
    std::ranges::transform(rows.row(i), prior.mean.values(), rows.row(i).begin(), operation);
}

/// Clips `guess` to the training range, and puts back the cells that are known.
void hold(const Prior& prior, const Matrix& known, Matrix& guess) {
  if (!prior.mean.empty()) clip_to(prior, guess);
  std::ranges::transform(known.values(), guess.values(), guess.data(),
                         [](float x, float guessed) { return std::isnan(x) ? guessed : x; });
}

/// A centred row's coordinates along the `axes` are its products with these. The axes are orthogonal once
/// each column is divided by its spread.
Matrix duals_of(const View& axes, const Matrix& spread) {
  Matrix duals = copy_of(axes);
  for (std::size_t a = 0; a < duals.rows(); ++a) {
    double square = 0;
    for (std::size_t j = 0; j < duals.cols(); ++j) {
      const float x = duals(a, j);
      if (!spread.empty()) duals(a, j) = x / spread(0, j) / spread(0, j);
      square += static_cast<double>(duals(a, j)) * x;
    }
    for (float& x : duals.row(a)) x = square > 0 ? static_cast<float>(x / square) : 0;
  }
  return duals;
}

}  // namespace

// The first guess x₀ goes from the mean row, or a random one, to a row along the principal axes that fits the
// known cells. Then, in the gaps,  x ← (1 − w) x₀ + w · reconstruction(x).  A draw adds training's noise.
void Modality::fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const {
  if (std::ranges::none_of(rows.values(), [](float x) { return std::isnan(x); })) return;
  const Prior& prior = chunk.network.autoencoder.prior;
  const View axes(prior.axes.data(), std::min(prior.axes.rows(), rows.cols() / columns_to_an_axis),
                  rows.cols());
  const Matrix duals = duals_of(axes, column_spreads(chunk.network.autoencoder.transforms));
  Matrix start(rows.rows(), rows.cols());
  if (!prior.mean.empty()) {
    with_mean(prior, start, std::plus());
    if (key) start = draw_from(prior, *key, chunk.first, rows.rows());
  }
  hold(prior, rows, start);
  for (int i = 0; axes.rows > 0 && i < projections; ++i) {
    with_mean(prior, start, std::minus());
    multiply(multiply(start, transposed(duals)), axes, start.data());
    with_mean(prior, start, std::plus());
    hold(prior, rows, start);
  }
  const float share = axes.rows == 0 ? 1 : network_share;
  Matrix guess = start;
  for (std::size_t pass = 0; pass < refinements; ++pass) {
    guess = chunk.network.reconstruct(chunk.network.inputs_of(guess),
                                      key ? Jitter{1, key->low(), pass, chunk.first} : Jitter{});
    std::ranges::transform(start.values(), guess.values(), guess.data(),
                           [=](float from, float to) { return from + share * (to - from); });
    hold(prior, rows, guess);
  }
  rows = std::move(guess);
}

}  // namespace cda
