#include "core/k_means.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/product.h"
#include "core/random.h"

namespace cda {
namespace {

constexpr std::size_t smallest_cluster = 10;
constexpr int lloyd_rounds = 12;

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

}  // namespace

Matrix distinct_points(const Matrix& points) {
  std::set<std::uint64_t> seen;
  std::vector<std::size_t> firsts;
  for (std::size_t i = 0; i < points.rows(); ++i) {
    if (seen.insert(hash_of(points.row(i))).second) firsts.push_back(i);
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

std::vector<Cluster> k_means(const Matrix& points, std::size_t count, std::uint64_t seed) {
  std::vector<Cluster> clusters;
  for (const std::size_t i : Key(seed, Purpose::sampling).permutation(points.rows())) {
    if (clusters.size() < count) clusters.push_back({i});
  }
  for (int round = 0; round < lloyd_rounds; ++round) clusters = assign(points, centres_of(points, clusters));
  return clusters;
}

}  // namespace cda
