#pragma once

#include <deque>

#include "cda/matrix.h"
#include "tasks/probe/preconditioner.h"
#include "tasks/probe/problem.h"

namespace cda::probe {

/// Minimises the mean log-loss + l2/2 ‖weights‖² by preconditioned L-BFGS. Each call of `minimise` goes on
/// from the weights and the curvature that the last one found.
class Solver {
 public:
  Solver(const Problem& problem, const Preconditioner& preconditioner, Examples examples);

  /// Keeps the weights and the curvature, for a fit to other rows of the same data.
  void use(Examples examples);
  /// Stops when it expects to gain less than `tolerance` times the objective. False if it gave up sooner.
  bool minimise(double l2, double tolerance);
  const Matrix& weights() const { return weights_; }

 private:
  /// A step and the change in the objective's gradient over it.
  struct Secant {
    Matrix step;
    Matrix change;
    double bend = 0;  ///< step · change
  };

  void set_strength(double l2);
  double objective(const Evaluation& evaluation, const Matrix& weights) const;
  Matrix gradient(const Evaluation& evaluation, const Matrix& weights) const;
  Matrix direction(Matrix residual) const;
  bool advance(const Matrix& step, double slope);
  void remember(const Matrix& weights, const Evaluation& evaluation);

  const Problem& problem_;
  const Preconditioner& preconditioner_;
  Examples examples_;
  double l2_ = 0;
  Matrix weights_;
  Evaluation at_weights_;
  std::deque<Secant> history_;
};

}  // namespace cda::probe
