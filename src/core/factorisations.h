#pragma once

// Eigen's factorisations of symmetric matrices. Each takes ten seconds to compile, and so does that only
// here.

#include <Eigen/Core>

namespace cda {

/// A = V diag(λ) Vᵀ, from A's lower triangle.
struct Spectrum {
  explicit Spectrum(const Eigen::MatrixXd& symmetric);

  /// Aᵖ = V diag(λᵖ) Vᵀ
  Eigen::MatrixXd power(double p) const;

  Eigen::VectorXd values;   ///< λ, rising.
  Eigen::MatrixXd vectors;  ///< V
};

/// The lower triangle L with L Lᵀ = A.
Eigen::MatrixXd cholesky_factor(const Eigen::MatrixXd& positive);

/// A⁻¹ B, for a positive definite A.
Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b);

}  // namespace cda
