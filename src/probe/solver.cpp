#include "probe/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cda::probe {
namespace {

constexpr std::size_t most_secants = 10;
constexpr int most_iterations = 2000;
constexpr int most_backtracks = 20;

double dot(const Matrix& a, const Matrix& b) {
  const float* left = a.data();
  const float* right = b.data();
  const std::size_t size = a.values().size();
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < size; ++i) sum += static_cast<double>(left[i]) * right[i];
  return sum;
}

/// target += factor · term
void add(Matrix& target, double factor, const Matrix& term) {
  std::transform(
      target.values().begin(), target.values().end(), term.data(), target.data(),
      [scale = static_cast<float>(factor)](float sum, float value) { return sum + scale * value; });
}

/// Adds the penalty's gradient, l2 · weights, which spares the bias in the last column.
Matrix penalised(Matrix gradient, double l2, const Matrix& weights) {
  for (std::size_t k = 0; k < weights.rows(); ++k) {
    for (std::size_t j = 0; j + 1 < weights.cols(); ++j)
      gradient(k, j) += static_cast<float>(l2) * weights(k, j);
  }
  return gradient;
}

double objective(const Evaluation& evaluation, double l2, const Matrix& weights) {
  return evaluation.loss + dot(weights, penalised(Matrix(weights.rows(), weights.cols()), l2, weights)) / 2;
}

}  // namespace

Solver::Solver(const Problem& problem, const Preconditioner& preconditioner, Examples examples)
    : problem_(problem), preconditioner_(preconditioner), weights_(problem.classes, problem.scaling.width()) {
  use(std::move(examples));
}

void Solver::use(Examples examples) {
  examples_ = std::move(examples);
  at_weights_ = problem_.evaluate(weights_, examples_);
}

bool Solver::minimise(double l2, double tolerance) {
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Matrix gradient = penalised(at_weights_.gradient, l2, weights_);
    const Matrix step = direction(gradient, l2);
    const double slope = dot(gradient, step);
    // A quadratic falls by −slope / 2 to its minimum.
    if (std::abs(slope) / 2 <= tolerance * objective(at_weights_, l2, weights_)) return true;
    if (slope < 0 && advance(step, slope, l2)) continue;
    if (history_.empty()) return false;
    history_.clear();
  }
  return false;
}

// −H g by the two-loop recursion (Nocedal and Wright, Algorithm 7.4), from H₀ = γ · the preconditioner.
Matrix Solver::direction(Matrix gradient, double l2) const {
  const std::size_t count = history_.size();
  std::vector<Matrix> changes(count);
  std::vector<double> bends(count);
  std::vector<double> alphas(count);
  for (std::size_t i = count; i-- > 0;) {
    changes[i] = penalised(history_[i].change, l2, history_[i].step);
    bends[i] = dot(history_[i].step, changes[i]);
    alphas[i] = dot(history_[i].step, gradient) / bends[i];
    add(gradient, -alphas[i], changes[i]);
  }
  const auto precondition = [&](const Matrix& m) {
    return preconditioner_.apply(m, at_weights_.curvature, l2);
  };
  const double gamma = count == 0 ? 1 : bends.back() / dot(changes.back(), precondition(changes.back()));
  Matrix result(gradient.rows(), gradient.cols());
  add(result, -gamma, precondition(gradient));
  for (std::size_t i = 0; i < count; ++i) {
    add(result, -alphas[i] - dot(changes[i], result) / bends[i], history_[i].step);
  }
  return result;
}

bool Solver::advance(const Matrix& direction, double slope, double l2) {
  const double before = objective(at_weights_, l2, weights_);
  double length = 1;
  for (int attempt = 0; attempt < most_backtracks; ++attempt) {
    Matrix trial = weights_;
    add(trial, length, direction);
    Evaluation at_trial = problem_.evaluate(trial, examples_);
    const double end_slope = dot(penalised(at_trial.gradient, l2, trial), direction);
    // The objective is convex, so a falling slope proves a gain that rounding may hide from Armijo's test.
    if (end_slope <= 0 || objective(at_trial, l2, trial) <= before + 1e-4 * length * slope) {
      Secant secant{trial, at_trial.gradient};
      add(secant.step, -1, weights_);
      add(secant.change, -1, at_weights_.gradient);
      if (dot(secant.step, secant.change) > 0) history_.push_back(std::move(secant));
      if (history_.size() > most_secants) history_.pop_front();
      const bool moved = trial != weights_;
      weights_ = std::move(trial);
      at_weights_ = std::move(at_trial);
      return moved;
    }
    // Where the slope would reach 0 if it rose linearly.
    length *= std::isfinite(end_slope) ? std::clamp(slope / (slope - end_slope), 0.1, 0.5) : 0.1;
  }
  return false;
}

}  // namespace cda::probe
