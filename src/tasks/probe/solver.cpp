#include "tasks/probe/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cda::probe {
namespace {

constexpr std::size_t most_secants = 10;
constexpr std::size_t fewest_secants = 4;
constexpr std::size_t history_budget = 10'000'000;  // Weights × secants, which only many classes reach.
constexpr int most_iterations = 2000;
constexpr int most_backtracks = 20;

double dot(std::span<const float> a, std::span<const float> b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) sum += static_cast<double>(a[i]) * b[i];
  return sum;
}

double dot(const Matrix& a, const Matrix& b) {
  return dot(a.values(), b.values());
}

/// target += factor · term
void add(Matrix& target, double factor, const Matrix& term) {
  std::transform(
      target.values().begin(), target.values().end(), term.data(), target.data(),
      [scale = static_cast<float>(factor)](float sum, float value) { return sum + scale * value; });
}

/// target += l2 · weights, but for the bias in the last column.
void add_penalty(Matrix& target, double l2, const Matrix& weights) {
  for (std::size_t k = 0; k < weights.rows(); ++k) {
    for (std::size_t j = 0; j + 1 < weights.cols(); ++j)
      target(k, j) += static_cast<float>(l2) * weights(k, j);
  }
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
  set_strength(l2);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    const Matrix here = gradient(at_weights_, weights_);
    const Matrix step = direction(here);
    const double slope = dot(here, step);
    // A quadratic falls by −slope / 2 to its minimum.
    if (std::abs(slope) / 2 <= tolerance * objective(at_weights_, weights_)) return true;
    if (slope < 0 && advance(step, slope)) continue;
    if (history_.empty()) return false;
    history_.clear();
  }
  return false;
}

// The penalty's share of a gradient's change is l2 · step, so the history holds for any strength.
void Solver::set_strength(double l2) {
  for (Secant& secant : history_) {
    add_penalty(secant.change, l2 - l2_, secant.step);
    secant.bend = dot(secant.step, secant.change);
  }
  std::erase_if(history_, [](const Secant& secant) { return !(secant.bend > 0); });
  l2_ = l2;
}

double Solver::objective(const Evaluation& evaluation, const Matrix& weights) const {
  double squares = 0;
  for (std::size_t k = 0; k < weights.rows(); ++k) {
    const auto penalised = weights.row(k).first(weights.cols() - 1);
    squares += dot(penalised, penalised);
  }
  return evaluation.loss + l2_ / 2 * squares;
}

Matrix Solver::gradient(const Evaluation& evaluation, const Matrix& weights) const {
  Matrix result = evaluation.gradient;
  add_penalty(result, l2_, weights);
  return result;
}

// −H g by the two-loop recursion of L-BFGS, from H₀ = γ · the preconditioner.
Matrix Solver::direction(Matrix residual) const {
  std::vector<double> alphas(history_.size());
  for (std::size_t i = history_.size(); i-- > 0;) {
    alphas[i] = dot(history_[i].step, residual) / history_[i].bend;
    add(residual, -alphas[i], history_[i].change);
  }
  const auto precondition = [&](const Matrix& m) {
    return preconditioner_.apply(m, at_weights_.curvature, l2_);
  };
  const double gamma = history_.empty() ? 1
                                        : history_.back().bend / dot(history_.back().change,
                                                                     precondition(history_.back().change));
  Matrix result = precondition(residual);
  for (float& value : result.values()) value *= static_cast<float>(-gamma);
  for (std::size_t i = 0; i < history_.size(); ++i) {
    add(result, -alphas[i] - dot(history_[i].change, result) / history_[i].bend, history_[i].step);
  }
  return result;
}

// The whole step nearly always passes, so each trial computes its gradient in the same pass as its loss.
bool Solver::advance(const Matrix& step, double slope) {
  const double before = objective(at_weights_, weights_);
  double length = 1;
  for (int attempt = 0; attempt < most_backtracks; ++attempt) {
    Matrix trial = weights_;
    add(trial, length, step);
    if (trial == weights_) break;
    Evaluation at_trial = problem_.evaluate(trial, examples_);
    const double end_slope = dot(gradient(at_trial, trial), step);
    // The objective is convex, so a falling slope proves a gain that rounding may hide from Armijo's test.
    if (end_slope <= 0 || objective(at_trial, trial) <= before + 1e-4 * length * slope) {
      remember(trial, at_trial);
      weights_ = std::move(trial);
      at_weights_ = std::move(at_trial);
      return true;
    }
    // Where the slope would reach 0 if it rose linearly.
    length *= std::isfinite(end_slope) ? std::clamp(slope / (slope - end_slope), 0.1, 0.5) : 0.1;
  }
  return false;
}

void Solver::remember(const Matrix& weights, const Evaluation& evaluation) {
  Secant secant{weights, evaluation.gradient};
  add(secant.step, -1, weights_);
  add(secant.change, -1, at_weights_.gradient);
  add_penalty(secant.change, l2_, secant.step);
  secant.bend = dot(secant.step, secant.change);
  if (secant.bend > 0) history_.push_back(std::move(secant));
  if (history_.size() > std::clamp(history_budget / weights.values().size(), fewest_secants, most_secants)) {
    history_.pop_front();
  }
}

}  // namespace cda::probe
