#pragma once

#include <span>
#include <vector>

#include "cda/matrix.h"
#include "probe/problem.h"

namespace cda::probe {

/// Approximates the inverse Hessian. Class k's Hessian is taken as curvature[k] · C + l2 · I, where C is
/// the second moment of the scaled features. C is kept as its leading eigenvectors and one mean eigenvalue
/// for the rest, so one factorisation serves every class, strength and fold.
class Preconditioner {
 public:
  Preconditioner(const Problem& problem, const Examples& examples);

  Matrix apply(const Matrix& gradient, std::span<const double> curvature, double l2) const;

 private:
  bool one_vs_rest_;
  Matrix axes_;  ///< Orthonormal rows.
  std::vector<double> variances_;
  double other_variance_ = 0;
};

}  // namespace cda::probe
