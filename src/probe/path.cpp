#include "probe/path.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "base/random.h"

namespace cda::probe {
namespace {

constexpr std::size_t most_folds = 5;
constexpr std::size_t enough_held_out = 2000;
constexpr double strongest = 10;
constexpr double tolerance = 1e-4;

struct Validation {
  double error = 0;
  double loss = 0;
};

Validation validate(const Problem& problem, std::span<const Solver> solvers, std::span<const Fold> folds) {
  Validation total;
  double count = 0;
  for (std::size_t f = 0; f < folds.size(); ++f) {
    const Examples& held_out = folds[f].held_out;
    Matrix scores = problem.scores(solvers[f].weights(), held_out);
    for (std::size_t i = 0; i < held_out.size(); ++i, ++count) {
      const auto row = scores.row(i);
      total.error += std::max_element(row.begin(), row.end()) - row.begin() != held_out.codes[i];
      total.loss += problem.row_loss(row, held_out.codes[i]);
    }
  }
  return {total.error / count, total.loss / count};
}

}  // namespace

std::vector<Fold> stratified_folds(const Examples& examples, std::uint64_t seed) {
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
  for (std::size_t held_out = 0; held_out < std::min(dealt, enough_held_out);) {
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
  std::optional<Choice> best;
  double last_loss = std::numeric_limits<double>::infinity();
  for (std::size_t step = 0; step < path_length; ++step) {
    const double l2 = strongest * std::pow(10, -0.5 * step);
    for (Solver& solver : solvers) solver.minimise(l2, tolerance);
    const Validation validation = validate(problem, solvers, folds);
    on_step();
    if (!best || validation.error <= best->error) {
      best.emplace(Choice{l2, validation.error, solvers[0]});
    } else if (validation.loss > last_loss) {
      break;
    }
    last_loss = validation.loss;
  }
  return std::move(*best);
}

}  // namespace cda::probe
