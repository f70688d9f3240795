#pragma once

// Choosing the strength of the penalty.

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "tasks/probe/solver.h"

namespace cda::probe {

struct Fold {
  Examples fitted;
  Examples held_out;
};

/// Holds out a fifth of each class in turn, until `enough` rows have been held out for a steady estimate.
/// A class's only row is never held out, so there may be no folds.
std::vector<Fold> stratified_folds(const Examples& examples, std::uint64_t seed, std::size_t enough = 2000);

struct Choice {
  double l2;
  double error;   ///< On the held-out rows of all folds.
  Solver solver;  ///< The first fold's, as it stood at `l2` or a step beyond.
};

/// The most strengths that `choose_strength` tries. Unscaled features may need far weaker ones.
inline std::size_t path_length(const Problem& problem) {
  return problem.one_vs_rest ? 24 : 16;
}

/// Fits ever weaker penalties until the held-out rows show that the best is past.
Choice choose_strength(const Problem& problem, const Preconditioner& preconditioner,
                       std::span<const Fold> folds, const std::function<void()>& on_step);

}  // namespace cda::probe
