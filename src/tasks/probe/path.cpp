#include "tasks/probe/path.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/random.h"
#include "tasks/probe/link.h"

namespace cda::probe {
namespace {

constexpr std::size_t most_folds = 5;
constexpr double ranking_tolerance = 1e-4;  // Enough to rank the strengths.

double strength(std::size_t step) {
  return 10 * std::pow(10, -0.5 * step);
}

/// Means over the held-out rows.
struct Validation {
  double error = 0;
  double loss = 0;
  double brier = 0;  ///< ½ ‖p − onehot(label)‖², which like the error lies in [0, 1].
};

Validation validate(const Problem& problem, std::span<const Solver> solvers, std::span<const Fold> folds) {
  Validation total;
  double count = 0;
  for (std::size_t f = 0; f < folds.size(); ++f) {
    const Examples& held_out = folds[f].held_out;
    Matrix scores = problem.scores(solvers[f].weights(), held_out);
    for (std::size_t i = 0; i < held_out.size(); ++i, ++count) {
      const auto row = scores.row(i);
      const int label = held_out.codes[i];
      total.error += best_class(row) != label;
      total.loss += to_probabilities(row, problem.one_vs_rest, label);
      row[label] -= 1;
      for (const float residual : row) total.brier += residual * residual / 2;
    }
  }
  return {total.error / count, total.loss / count, total.brier / count};
}

/// The step with the least Brier score plus error, where the error is averaged with its neighbours' in the
/// ratio 1 : 2 : 1. The error alone is so noisy that it chooses worse for test rows.
std::size_t best_step(std::span<const Validation> path) {
  std::vector<double> merits;
  for (std::size_t step = 0; step < path.size(); ++step) {
    double errors = path[step].error;
    double count = 1;
    for (std::size_t near = step == 0 ? 0 : step - 1; near < std::min(step + 2, path.size());
         ++near, ++count) {
      errors += path[near].error;
    }
    merits.push_back(path[step].brier + errors / count);
  }
  return std::ranges::min_element(merits) - merits.begin();
}

}  // namespace

std::vector<Fold> stratified_folds(const Examples& examples, std::uint64_t seed, std::size_t enough) {
  std::vector<std::vector<std::size_t>> members(*std::ranges::max_element(examples.codes) + 1);
  for (const std::size_t i : Key(seed, Purpose::split).permutation(examples.size())) {
    members[examples.codes[i]].push_back(i);
  }
  std::vector<std::size_t> fold_of(examples.size(), most_folds);
  std::size_t dealt = 0;
  for (const auto& of_class : members) {
    if (of_class.size() < 2) continue;
    for (const std::size_t i : of_class) fold_of[i] = dealt++ % most_folds;
  }
  std::vector<Fold> folds;
  for (std::size_t held_out = 0; held_out < std::min(dealt, enough);) {
    Fold fold{{examples.features}, {examples.features}};
    for (std::size_t i = 0; i < examples.size(); ++i) {
      (fold_of[i] == folds.size() ? fold.held_out : fold.fitted).add(examples.rows[i], examples.codes[i]);
    }
    held_out += fold.held_out.size();
    folds.push_back(std::move(fold));
  }
  return folds;
}

Choice choose_strength(const Problem& problem, const Preconditioner& preconditioner,
                       std::span<const Fold> folds, const std::function<void()>& on_step) {
  std::vector<Solver> solvers;
  for (const Fold& fold : folds) solvers.emplace_back(problem, preconditioner, fold.fitted);
  std::vector<Validation> path;
  std::size_t best = 0;
  std::optional<Solver> warm_start;  // Weights from a far weaker penalty would be a worse start than zeros.
  for (std::size_t step = 0; step < path_length(problem); ++step) {
    for (Solver& solver : solvers) solver.minimise(strength(step), ranking_tolerance);
    path.push_back(validate(problem, solvers, folds));
    on_step();
    const std::size_t earlier_best = std::exchange(best, best_step(path));
    if (!warm_start || best > earlier_best) warm_start.emplace(solvers[0]);
    if (best < step && path[step].loss > path[step - 1].loss) break;
  }
  return {strength(best), path[best].error, std::move(*warm_start)};
}

}  // namespace cda::probe
