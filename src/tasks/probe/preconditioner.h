#pragma once

#include <span>
#include <vector>

#include "cda/matrix.h"
#include "tasks/probe/problem.h"

namespace cda::probe {

/// Approximates the inverse Hessian. Class k's Hessian is taken as curvature[k] · D R D + l2 · I, where the
/// diagonal D holds each column's root mean square, and R is the second moment of the columns over D.
/// R is kept as its leading eigenvectors and one eigenvalue for the rest. Unlike a Cholesky factor, that
/// serves every class, strength and fold, and its cost is linear in the number of features.
class Preconditioner {
 public:
  Preconditioner(const Problem& problem, const Examples& examples);

  Matrix apply(const Matrix& gradient, std::span<const double> curvature, double l2) const;

 private:
  void rescale(Matrix& matrix, std::span<const double> curvature, double l2) const;
  Matrix solve(Matrix matrix, std::span<const double> curvature, double l2) const;

  const Problem& problem_;
  Matrix axes_;  ///< R's eigenvectors, as rows.
  std::vector<double> variances_;
  double other_variance_ = 1;
};

}  // namespace cda::probe
