#include "core/factorisations.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace cda {

Spectrum::Spectrum(const Eigen::MatrixXd& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(symmetric);
  values = solver.eigenvalues();
  vectors = solver.eigenvectors();
}

Eigen::MatrixXd Spectrum::power(double p) const {
  const Eigen::MatrixXd scaled = vectors * values.array().pow(p).matrix().asDiagonal();
  return scaled * vectors.transpose();
}

Eigen::MatrixXd cholesky_factor(const Eigen::MatrixXd& positive) {
  return positive.llt().matrixL();
}

Eigen::MatrixXd solve_positive(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  return a.llt().solve(b);
}

}  // namespace cda
