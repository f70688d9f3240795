#pragma once

#include <cstddef>
#include <vector>

#include "tasks/probe/examples.h"

namespace cda::probe {

/// Turns a row x into the solver's input z = ((x − mean) · factor, constant). Rows are scaled as they are
/// read, so the feature matrix is never copied. The constant's weight is the bias.
struct Scaling {
  /// Mean 0 and variance 1 in each column. A constant column becomes 0.
  static Scaling standard(const Examples& examples);
  /// One factor for all columns, to a mean square of 1, and no bias. It changes only the units of `l2`.
  static Scaling uniform(const Examples& examples);

  std::size_t features() const { return mean.size(); }
  std::size_t width() const { return features() + 1; }
  /// Writes `width()` values.
  void apply(const float* row, float* out) const;

  std::vector<float> mean;
  std::vector<float> factor;
  std::vector<double> mean_square;  ///< Of each scaled feature.
  float constant = 0;
};

}  // namespace cda::probe
