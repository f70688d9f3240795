#include "probe/preconditioner.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "base/product.h"
#include "base/random.h"

namespace cda::probe {
namespace {

constexpr std::size_t most_axes = 384;
constexpr std::size_t sample_rows = 6144;

/// The right singular vectors of `rows` and their singular values, largest first.
std::pair<Matrix, std::vector<double>> principal_axes(const Matrix& rows) {
  const Matrix gram = multiply(rows, transposed(rows));
  const auto size = static_cast<Eigen::Index>(gram.rows());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXf>(gram.data(), size, size).cast<double>());
  std::vector<double> values;
  Matrix rotation(gram.rows(), gram.rows());
  for (Eigen::Index i = 0; i < size; ++i) {
    const double square = solver.eigenvalues()[size - 1 - i];
    if (square <= 1e-6 * solver.eigenvalues()[size - 1]) break;
    values.push_back(std::sqrt(square));
    for (Eigen::Index j = 0; j < size; ++j)
      rotation(i, j) = solver.eigenvectors()(j, size - 1 - i) / values[i];
  }
  values.resize(size);
  return {multiply(rotation, rows), values};
}

}  // namespace

Preconditioner::Preconditioner(const Problem& problem, const Examples& examples)
    : one_vs_rest_(problem.one_vs_rest) {
  const std::size_t width = problem.scaling.width();
  const auto order = Key(0, Purpose::split).permutation(examples.size());
  Matrix sample(std::min(sample_rows, order.size()), width);
  double trace = 0;
  for (std::size_t i = 0; i < sample.rows(); ++i) {
    problem.scaling.apply(examples.row(order[i]), &sample(i, 0));
    sample(i, width - 1) = 0;
    for (const float value : sample.row(i)) trace += value * value / sample.rows();
  }
  Matrix start(std::min({most_axes, width, sample.rows()}), width);
  std::copy_n(sample.data(), start.values().size(), start.data());
  problem.poll();
  const Matrix projected = multiply(principal_axes(start).first, transposed(sample));
  problem.poll();
  std::tie(axes_, variances_) = principal_axes(multiply(projected, sample));
  for (double& variance : variances_) trace -= variance /= sample.rows();
  other_variance_ = std::max(trace / std::max<std::size_t>(width - axes_.rows(), 1), 1e-4 * variances_[0]);
}

Matrix Preconditioner::apply(const Matrix& gradient, std::span<const double> curvature, double l2) const {
  Matrix along = multiply(gradient, transposed(axes_));
  Matrix result = gradient;
  const std::size_t bias = result.cols() - 1;
  for (std::size_t k = 0; k < result.rows(); ++k) {
    const double other = 1 / (curvature[k] * other_variance_ + l2);
    for (float& value : result.row(k)) value *= other;
    result(k, bias) = gradient(k, bias) / std::max(curvature[k], 1e-9);
    for (std::size_t i = 0; i < along.cols(); ++i) {
      along(k, i) *= 1 / (curvature[k] * std::max(variances_[i], other_variance_) + l2) - other;
    }
  }
  multiply(along, axes_, result.data(), 1);
  if (one_vs_rest_) return result;
  // Softmax ignores a shift common to all classes, and the penalty wants none.
  std::vector<float> shift(result.cols());
  for (std::size_t k = 0; k < result.rows(); ++k) {
    for (std::size_t j = 0; j <= bias; ++j) shift[j] += result(k, j) / result.rows();
  }
  for (std::size_t k = 0; k < result.rows(); ++k) {
    for (std::size_t j = 0; j <= bias; ++j) result(k, j) -= shift[j];
  }
  return result;
}

}  // namespace cda::probe
