#include "tasks/impute_values.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/product.h"
#include "prepare/outline.h"
#include "prepare/preparation.h"

namespace cda {
namespace {

constexpr int projections = 20;
constexpr std::size_t refinements = 4;
/// The network's part in each pass. Left to itself, it drifts in a large hole to whatever it likes best.
constexpr float network_share = 0.5F;
/// With more axes than this share of the columns, a projection would hand a gap's guess straight back.
constexpr std::size_t columns_to_an_axis = 4;

template <class Operation>
void with_mean(const Prior& outline, Matrix& rows, Operation operation) {
  for (std::size_t i = 0; i < rows.rows(); ++i)
    std::ranges::transform(rows.row(i), outline.mean.values(), rows.row(i).begin(), operation);
}

}  // namespace

ValueImputer::ValueImputer(const Layer& layer, const ImputeOptions& options, const Context& context)
    : layer_(layer),
      network_(layer, context),
      axes_(std::min(layer.outline.axes.rows(), layer.preparation.width / columns_to_an_axis),
            layer.preparation.width),
      duals_(axes_) {
  if (options.draw) key_ = Key(options.seed, Purpose::sampling).at(*options.draw);
  std::copy_n(layer.outline.axes.data(), axes_.values().size(), axes_.data());
  // The axes are orthogonal once each column is divided by its spread.
  const Matrix& spread = layer.preparation.spread;
  for (std::size_t a = 0; a < axes_.rows(); ++a) {
    double square = 0;
    for (std::size_t j = 0; j < axes_.cols(); ++j) {
      duals_(a, j) = spread.empty() ? axes_(a, j) : axes_(a, j) / spread(0, j) / spread(0, j);
      square += static_cast<double>(duals_(a, j)) * axes_(a, j);
    }
    for (float& x : duals_.row(a)) x = square > 0 ? static_cast<float>(x / square) : 0;
  }
}

void ValueImputer::hold(const Matrix& known, Matrix& guess) const {
  if (!layer_.outline.mean.empty()) clip_to(layer_.outline, guess);
  std::ranges::transform(known.values(), guess.values(), guess.data(),
                         [](float x, float guessed) { return std::isnan(x) ? guessed : x; });
}

// From the mean row, or a random one, to a row along the principal axes that fits the known cells.
Matrix ValueImputer::first_guess(const Matrix& known, std::size_t first) const {
  const Prior& outline = layer_.outline;
  Matrix guess(known.rows(), known.cols());
  if (!outline.mean.empty()) {
    with_mean(outline, guess, std::plus());
    if (key_) guess = draw_from(outline, *key_, first, known.rows());
  }
  hold(known, guess);
  for (int i = 0; !axes_.empty() && i < projections; ++i) {
    with_mean(outline, guess, std::minus());
    multiply(multiply(guess, transposed(duals_)), axes_, guess.data());
    with_mean(outline, guess, std::plus());
    hold(known, guess);
  }
  return guess;
}

// In the gaps,  x ← (1 − w) x₀ + w · reconstruction(x),  from the first guess x₀. A draw adds training's
// noise.
void ValueImputer::fill(Matrix& rows, std::size_t first) const {
  if (std::ranges::none_of(rows.values(), [](float x) { return std::isnan(x); })) return;
  const Matrix& known = rows;
  const Matrix start = first_guess(known, first);
  const float share = axes_.empty() ? 1 : network_share;
  Matrix guess = start;
  for (std::size_t pass = 0; pass < refinements; ++pass) {
    Prepared prepared = prepare(layer_.preparation, Rows(guess.values(), guess.cols()), 0, guess.rows());
    prepared.inputs =
        network_.reconstruct(prepared.inputs, key_ ? Jitter{1, key_->low(), pass, first} : Jitter{});
    guess = restore(layer_.preparation, std::move(prepared));
    std::ranges::transform(start.values(), guess.values(), guess.data(),
                           [=](float from, float to) { return from + share * (to - from); });
    hold(known, guess);
  }
  rows = std::move(guess);
}

}  // namespace cda
