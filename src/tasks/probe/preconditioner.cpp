#include "tasks/probe/preconditioner.h"

#include <algorithm>
#include <cmath>

#include "core/factorisations.h"
#include "core/product.h"
#include "core/random.h"

namespace cda::probe {
namespace {

// More of either saves no iterations on image features.
constexpr std::size_t most_axes = 384;
constexpr std::size_t sample_rows = 6144;

constexpr double resolution = 1e-6;  // Of a float32 product, relative to its largest singular value.
constexpr double least_curvature = 1e-12;

struct Axes {
  Matrix vectors;
  std::vector<double> lengths;
};

/// The right singular vectors and the singular values, largest first, as far as they stand above rounding.
Axes singular_axes(View rows) {
  const Eigen::MatrixXd columns =
      Eigen::Map<const Eigen::MatrixXf>(rows.floats(), rows.cols, rows.rows).cast<double>();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(rows.rows, rows.rows);
  gram.selfadjointView<Eigen::Lower>().rankUpdate(columns.transpose());
  const Spectrum spectrum(gram);
  std::vector<double> lengths;
  std::vector<float> rotation;
  for (std::size_t i = rows.rows; i-- > 0;) {
    const double length = std::sqrt(std::max(spectrum.values[i], 0.0));
    if (!lengths.empty() && length <= resolution * lengths.front()) break;
    lengths.push_back(length);
    for (const double value : spectrum.vectors.col(i)) rotation.push_back(length > 0 ? value / length : 0);
  }
  return {multiply({rotation.data(), lengths.size(), rows.rows}, rows), lengths};
}

/// Random rows of z / D, without the constant.
Matrix normalised_sample(const Scaling& scaling, const Examples& examples) {
  const auto order = Key(0, Purpose::split).permutation(examples.size());
  std::vector<float> inverse(scaling.width());
  for (std::size_t j = 0; j < scaling.features(); ++j) {
    if (scaling.mean_square[j] > 0) inverse[j] = 1 / std::sqrt(scaling.mean_square[j]);
  }
  Matrix sample(std::min(sample_rows, order.size()), scaling.width());
  for (std::size_t i = 0; i < sample.rows(); ++i) {
    const auto row = sample.row(i);
    scaling.apply(examples.row(order[i]), row.data());
    std::ranges::transform(row, inverse, row.begin(), std::multiplies());
  }
  return sample;
}

/// Softmax ignores a shift common to all classes, and the penalty wants none.
void centre_classes(Matrix& matrix) {
  std::vector<float> total(matrix.cols());
  for (std::size_t k = 0; k < matrix.rows(); ++k) {
    std::ranges::transform(total, matrix.row(k), total.begin(), std::plus());
  }
  for (std::size_t k = 0; k < matrix.rows(); ++k) {
    for (std::size_t j = 0; j < matrix.cols(); ++j) matrix(k, j) -= total[j] / matrix.rows();
  }
}

}  // namespace

// One step of subspace iteration, from the span of some rows, which already leans to the leading axes.
Preconditioner::Preconditioner(const Problem& problem, const Examples& examples) : problem_(problem) {
  problem.poll();
  const Matrix sample = normalised_sample(problem.scaling, examples);
  const Axes start =
      singular_axes({sample.data(), std::min({most_axes, sample.cols(), sample.rows()}), sample.cols()});
  problem.poll();
  const Matrix image = multiply(multiply(start.vectors, transposed(sample)), sample);
  problem.poll();
  Axes axes = singular_axes(image);
  axes_ = std::move(axes.vectors);

  double unexplained = 0;
  for (const float value : sample.values()) unexplained += value * value;
  for (const double length : axes.lengths) {
    variances_.push_back(length / sample.rows());
    unexplained -= length;
  }
  const std::size_t others = std::max<std::size_t>(sample.cols() - axes_.rows(), 1);
  // The floor is for directions that the sample lacks but other rows have.
  other_variance_ = std::max(unexplained / sample.rows() / others, variances_.back() / 4);
}

// (h D R D + l2 I)⁻¹ ≈ T (h R + l2 I)⁻¹ T, which is exact where D = I, R = I or l2 = 0.
Matrix Preconditioner::apply(const Matrix& gradient, std::span<const double> curvature, double l2) const {
  Matrix result = gradient;
  if (!problem_.one_vs_rest) centre_classes(result);
  rescale(result, curvature, l2);
  result = solve(std::move(result), curvature, l2);
  rescale(result, curvature, l2);
  const std::size_t bias = result.cols() - 1;  // The constant is orthogonal to centred features.
  for (std::size_t k = 0; k < result.rows(); ++k) {
    result(k, bias) = gradient(k, bias) / std::max(curvature[k], least_curvature);
  }
  if (!problem_.one_vs_rest) centre_classes(result);
  return result;
}

// T² = (h + l2) / (h D² + l2)
void Preconditioner::rescale(Matrix& matrix, std::span<const double> curvature, double l2) const {
  if (!problem_.one_vs_rest) return;  // Standardised features have D = I.
  const std::vector<double>& squares = problem_.scaling.mean_square;
  for (std::size_t k = 0; k < matrix.rows(); ++k) {
    for (std::size_t j = 0; j < squares.size(); ++j) {
      matrix(k, j) *= squares[j] > 0 ? std::sqrt((curvature[k] + l2) / (curvature[k] * squares[j] + l2)) : 0;
    }
  }
}

// (h R + l2 I)⁻¹ = Uᵀ (h Λ + l2)⁻¹ U + (I − Uᵀ U)² / (h λ + l2), with axes U and λ for the rest.
// Squaring the projection keeps the whole positive definite when rounding leaves U not quite orthonormal.
Matrix Preconditioner::solve(Matrix matrix, std::span<const double> curvature, double l2) const {
  Matrix along = multiply(matrix, transposed(axes_));
  multiply(along, axes_, matrix.data(), -1);  // Now minus the part outside the axes.
  for (std::size_t k = 0; k < matrix.rows(); ++k) {
    const auto factor = static_cast<float>(-1 / (curvature[k] * other_variance_ + l2));
    for (float& value : matrix.row(k)) value *= factor;
    for (std::size_t i = 0; i < along.cols(); ++i) {
      along(k, i) /= curvature[k] * std::max(variances_[i], other_variance_) + l2;
    }
  }
  multiply(matrix, transposed(axes_), along.data(), -1);
  for (float& value : along.values()) value = -value;
  multiply(along, axes_, matrix.data(), 1);
  return matrix;
}

}  // namespace cda::probe
