#include "search/scorer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cda/error.h"
#include "cda/features.h"
#include "cda/probe.h"
#include "core/random.h"
#include "data/sampling.h"
#include "tasks/column_quality.h"

namespace cda {
namespace {

constexpr double least_probe_rows = 2000;
constexpr float swapped_share = 0.2F;

Dataset ungrouped(Dataset data) {
  data.groups.clear();
  return data;
}

/// Gives a fifth of the cells the value of their column in another row. That needs no scale, stays within
/// each column's range, and is a noise that no trial trains on.
Matrix with_cells_swapped(const Matrix& clean, std::uint64_t seed) {
  Matrix noisy = clean;
  for (std::size_t i = 0; i < clean.rows(); ++i) {
    const Key key = Key(seed, Purpose::split).at(i);
    for (std::size_t j = 0; j < clean.cols(); ++j) {
      if (key.at(0).uniform(j) < swapped_share) noisy(i, j) = clean(key.at(1).bits(j) % clean.rows(), j);
    }
  }
  return noisy;
}

bool is_categorical(const std::vector<Column>& columns, std::size_t j) {
  return !columns.empty() && columns[j].is_categorical();
}

/// w_j such that those guesses score 1. With `each_alike`, every varying column counts equally.
std::vector<double> column_weights(const Matrix& clean, const std::vector<Column>& columns, bool each_alike) {
  std::vector<double> squares;
  for (std::size_t j = 0; j < clean.cols(); ++j)
    squares.push_back(constant_error(clean, j, is_categorical(columns, j)));
  const double total = std::accumulate(squares.begin(), squares.end(), 0.0);
  if (total == 0) {
    throw InputError("the validation rows are all alike, so they cannot tell trials apart. Give more rows.");
  }
  const auto varying =
      static_cast<double>(std::ranges::count_if(squares, [](double sum) { return sum > 0; }));
  std::vector<double> weights;
  for (const double sum : squares)
    weights.push_back(!each_alike ? 1 / total : sum > 0 ? 1 / (varying * sum) : 0);
  return weights;
}

}  // namespace

TrialScorer::TrialScorer(const SearchSetup& setup, const SearchRows& rows)
    : seed_(setup.defaults.seed),
      training_(setup.by_probe ? ungrouped(labelled(rows.training)) : rows.training),
      validation_(setup.by_probe ? ungrouped(labelled(rows.validation)) : rows.validation) {
  if (setup.by_probe) return;
  columns_ = training_.rows.source().columns();
  const Matrix clean = validation_.rows.to_matrix();
  corrupted_.emplace(with_cells_swapped(clean, seed_), validation_.rows.name());
  weights_ =
      column_weights(clean, columns_, setup.defaults.standardize || is_for_tables(setup.defaults.loss));
}

double TrialScorer::score(const Model& model, double effort, const Context& context) const {
  return corrupted_ ? denoising_error(model, context) : probe_error(model, effort, context);
}

double TrialScorer::probe_error(const Model& model, double effort, const Context& context) const {
  const double share = std::max(effort, least_probe_rows / static_cast<double>(training_.rows.count()));
  const bool can_spare_rows = share < 1 && training_.labels->classes.size() < training_.rows.count();
  const Dataset fitted =
      can_spare_rows ? training_.select(hold_out(training_, 1 - share, seed_).training) : training_;
  const Matrix features = encode(model, fitted.rows, context);
  // Weights can be finite and yet so large that the probe would refuse their features as bad input.
  if (!std::ranges::all_of(features.values(), [](float y) { return std::abs(y) < 1e20F; })) {
    throw DivergedError("the features grew out of range.");
  }
  return fit_probe(features, *fitted.labels, encode(model, validation_.rows, context), *validation_.labels,
                   {.seed = seed_}, context)
      .validation_error.value();
}

// Σ_ij w_j cell_error(reconstruct(x̃_i)_j, x_ij)
double TrialScorer::denoising_error(const Model& model, const Context& context) const {
  const Matrix restored = reconstruct(model, *corrupted_, context);
  std::vector<float> clean(restored.cols());
  double error = 0;
  for (std::size_t i = 0; i < restored.rows(); ++i) {
    validation_.rows.read(i, clean);
    for (std::size_t j = 0; j < clean.size(); ++j)
      error += weights_[j] * cell_error(restored(i, j), clean[j], is_categorical(columns_, j));
  }
  if (!std::isfinite(error)) throw DivergedError("the denoising error is not finite.");
  return error;
}

}  // namespace cda
