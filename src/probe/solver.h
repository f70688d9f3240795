#pragma once

#include <deque>

#include "cda/matrix.h"
#include "probe/preconditioner.h"
#include "probe/problem.h"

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
  /// A step and the change in the loss's gradient over it. The penalty's part is added on use, so the
  /// pair holds for any strength.
  struct Secant {
    Matrix step;
    Matrix change;
  };

  Matrix direction(Matrix gradient, double l2) const;
  bool advance(const Matrix& direction, double slope, double l2);

  const Problem& problem_;
  const Preconditioner& preconditioner_;
  Examples examples_;
  Matrix weights_;
  Evaluation at_weights_;
  std::deque<Secant> history_;
};

}  // namespace cda::probe
