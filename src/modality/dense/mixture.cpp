#include "modality/dense/mixture.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/product.h"
#include "core/random.h"

namespace cda {
namespace {

constexpr std::size_t most_clusters = 32;
constexpr std::size_t points_for_a_cluster = 50;
constexpr std::size_t smallest_cluster = 10;
constexpr int rounds = 12;

using Cluster = std::vector<std::size_t>;

/// Copies of one point would make a cluster of their own, with that very point as its centre.
Matrix distinct_points(const Matrix& points) {
  std::set<std::vector<float>> seen;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < points.rows(); ++i) {
    if (seen.emplace(points.row(i).begin(), points.row(i).end()).second) firsts.push_back(i);
  }
  Matrix distinct(firsts.size(), points.cols());
  for (std::size_t i = 0; i < firsts.size(); ++i)
    std::ranges::copy(points.row(firsts[i]), distinct.row(i).begin());
  return distinct;
}

Matrix centres_of(const Matrix& points, const std::vector<Cluster>& clusters) {
  Matrix centres(clusters.size(), points.cols());
  for (std::size_t k = 0; k < clusters.size(); ++k) {
    for (const std::size_t i : clusters[k]) {
      for (std::size_t j = 0; j < points.cols(); ++j)
        centres(k, j) += points(i, j) / static_cast<float>(clusters[k].size());
    }
  }
  return centres;
}

/// Gives each point to the nearest centre, which has the largest x · c − |c|² / 2. Small clusters are
/// dropped.
std::vector<Cluster> assign(const Matrix& points, const Matrix& centres) {
  Matrix scores = multiply(points, transposed(centres));
  for (std::size_t k = 0; k < centres.rows(); ++k) {
    const auto centre = centres.row(k);
    const float half_square = std::inner_product(centre.begin(), centre.end(), centre.begin(), 0.0F) / 2;
    for (std::size_t i = 0; i < points.rows(); ++i) scores(i, k) -= half_square;
  }
  std::vector<Cluster> clusters(centres.rows());
  for (std::size_t i = 0; i < points.rows(); ++i)
    clusters[std::ranges::max_element(scores.row(i)) - scores.row(i).begin()].push_back(i);
  const std::size_t least = std::min(smallest_cluster, points.rows());
  std::erase_if(clusters, [=](const Cluster& cluster) { return cluster.size() < least; });
  return clusters;
}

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
  const Eigen::MatrixXd lower = covariance.llt().matrixL();
  Matrix factor(points.cols(), points.cols());
  Eigen::MatrixXf::Map(factor.data(), size, size) = lower.transpose().cast<float>();  // Eigen goes by column.
  return factor;
}

}  // namespace

Mixture fit_mixture(const Matrix& all_points, std::uint64_t seed) {
  const Matrix points = distinct_points(all_points);
  std::vector<std::size_t> firsts = Key(seed, Purpose::sampling).permutation(points.rows());
  firsts.resize(std::clamp<std::size_t>(points.rows() / points_for_a_cluster, 1, most_clusters));
  std::vector<Cluster> clusters;
  for (const std::size_t i : firsts) clusters.push_back({i});
  for (int round = 0; round < rounds; ++round) clusters = assign(points, centres_of(points, clusters));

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
