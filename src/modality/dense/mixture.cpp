#include "modality/dense/mixture.h"

#include <algorithm>
#include <cmath>

#include "core/factorisations.h"
#include "core/k_means.h"

namespace cda {
namespace {

constexpr std::size_t most_clusters = 32;
constexpr std::size_t points_for_a_cluster = 50;

/// The lower L with L Lᵀ = the covariance + ε I, where ε lets a direction have no variance.
Matrix factor_of(const Matrix& points, const Cluster& cluster, std::span<const float> centre) {
  const auto size = static_cast<Eigen::Index>(points.cols());
  const auto vector_of = [&](std::span<const float> row) { return Eigen::VectorXf::Map(row.data(), size); };
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(size, size);
  for (const std::size_t i : cluster) {
    const Eigen::VectorXd deviation = (vector_of(points.row(i)) - vector_of(centre)).cast<double>();
    covariance.noalias() += deviation * deviation.transpose() / static_cast<double>(cluster.size());
  }
  covariance.diagonal().array() += 1e-12 * (1 + covariance.trace());
  const Eigen::MatrixXd lower = cholesky_factor(covariance);
  Matrix factor(points.cols(), points.cols());
  Eigen::MatrixXf::Map(factor.data(), size, size) = lower.transpose().cast<float>();  // Eigen goes by column.
  return factor;
}

}  // namespace

Mixture fit_mixture(const Matrix& all_points, std::uint64_t seed) {
  const Matrix points = distinct_points(all_points);
  const std::vector<Cluster> clusters =
      k_means(points, std::clamp<std::size_t>(points.rows() / points_for_a_cluster, 1, most_clusters), seed);

  Mixture mixture{Matrix(1, clusters.size()), centres_of(points, clusters),
                  Matrix(clusters.size() * points.cols(), points.cols())};
  float total = 0;
  for (const Cluster& cluster : clusters) total += static_cast<float>(cluster.size());
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    mixture.shares(0, k) = static_cast<float>(clusters[k].size()) / total;
    std::ranges::copy(factor_of(points, clusters[k], mixture.centres.row(k)).values(),
                      &mixture.factors(k * points.cols(), 0));
  }
  return mixture;
}

}  // namespace cda
