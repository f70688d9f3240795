#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "cda/matrix.h"
#include "tasks/probe/examples.h"
#include "tasks/probe/scaling.h"

namespace cda::probe {

class GpuLoss;

/// The mean log-loss at some weights, without the penalty.
struct Evaluation {
  double loss = 0;
  Matrix gradient;                ///< Classes × the scaling's width, like the weights.
  std::vector<double> curvature;  ///< For each class, the mean of p (1 − p).
};

/// What every fit in one call shares: all but the rows and the strength of the penalty.
struct Problem {
  Scaling scaling;
  std::size_t classes = 0;
  bool one_vs_rest = false;
  std::function<void()> poll;       ///< Called between pieces of work. It throws to cancel.
  std::shared_ptr<GpuLoss> on_gpu;  ///< Takes over `evaluate`, if there is one.

  /// Reads each row from memory once, for its scores and its share of the gradient together.
  Evaluation evaluate(const Matrix& weights, const Examples& examples) const;
  /// Examples × classes.
  Matrix scores(const Matrix& weights, const Examples& examples) const;
};

}  // namespace cda::probe
