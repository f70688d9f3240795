#include "tasks/score/bulk.h"

#include <numeric>

#include "core/factorisations.h"
#include "core/k_means.h"
#include "core/product.h"

namespace cda {
namespace {

constexpr std::size_t most_whitened = 128;
constexpr int trimming_rounds = 5;
constexpr double trimmed_share = 0.25;
constexpr double least_variance = 0.003;
constexpr std::size_t points_for_a_centre = 16;
constexpr std::size_t most_centres = 200;
constexpr float neighbour_share = 0.03F;  // A smaller group of rows, far from the rest, is odd as a whole.

/// Σ^−½, where Σ is the covariance of the rows that lie nearest to their own mean by it. That root keeps each
/// axis as near to its own column as any can.
Matrix robust_whitening(const Matrix& numbers) {
  const auto width = static_cast<Eigen::Index>(numbers.cols());
  const Eigen::MatrixXd all =
      Eigen::MatrixXf::Map(numbers.data(), width, static_cast<Eigen::Index>(numbers.rows())).cast<double>();
  std::vector<Eigen::Index> kept(numbers.rows());
  std::iota(kept.begin(), kept.end(), 0);
  Eigen::MatrixXd whitening;
  for (int round = 0; round <= trimming_rounds; ++round) {
    const auto count =
        static_cast<std::size_t>((round > 0 ? 1 - trimmed_share : 1) * static_cast<double>(kept.size()));
    Eigen::MatrixXd own = all(Eigen::all, std::vector(kept.data(), kept.data() + count));
    const Eigen::VectorXd mean = own.rowwise().mean();
    own.colwise() -= mean;
    Eigen::MatrixXd covariance = own * own.transpose() / static_cast<double>(count);
    covariance.diagonal().array() += least_variance;
    whitening = Spectrum(covariance).power(-0.5);
    const Eigen::VectorXd distances = (whitening * (all.colwise() - mean)).colwise().squaredNorm();
    std::ranges::stable_sort(kept, {}, [&](Eigen::Index i) { return distances[i]; });
  }
  Matrix result(numbers.cols(), numbers.cols());
  Eigen::MatrixXf::Map(result.data(), width, width) = whitening.cast<float>();
  return result;
}

}  // namespace

Bulk fit_bulk(const Matrix& numbers, std::uint64_t seed) {
  Bulk bulk;
  if (numbers.cols() <= std::min(most_whitened, numbers.rows() / 5))
    bulk.whitening = robust_whitening(numbers);
  const Matrix points = distinct_points(bulk.whitening.empty() ? numbers : multiply(numbers, bulk.whitening));
  const std::vector<Cluster> clusters =
      k_means(points,
              std::clamp<std::size_t>(points.rows() / points_for_a_centre, 1,
                                      std::min(most_centres, 50'000 / numbers.cols() + 1)),
              seed);
  bulk.centres = centres_of(points, clusters);
  bulk.shares = Matrix(1, clusters.size());
  for (std::size_t k = 0; k < clusters.size(); ++k)
    bulk.shares(0, k) = static_cast<float>(clusters[k].size()) / static_cast<float>(points.rows());
  return bulk;
}

// The mean of (x − centre)² over the nearest centres, which together stand for the neighbours' share of the
// rows.
std::vector<float> distance_parts(const Bulk& bulk, std::span<const float> numbers) {
  std::vector<float> point(numbers.begin(), numbers.end());
  if (!bulk.whitening.empty())
    multiply_rows({numbers.data(), 1, numbers.size()}, bulk.whitening, point.data());
  const Eigen::Index width = std::ssize(point);
  const auto centres =
      Eigen::ArrayXXf::Map(bulk.centres.data(), width, static_cast<Eigen::Index>(bulk.centres.rows()));
  const Eigen::ArrayXXf squares = (centres.colwise() - Eigen::ArrayXf::Map(point.data(), width)).square();
  Eigen::ArrayXf distances = squares.colwise().sum();
  std::vector<float> parts(point.size());
  float wanted = neighbour_share;
  for (Eigen::Index n = 0, k = 0; n < distances.size() && wanted > 0; ++n) {
    distances.minCoeff(&k);
    distances[k] = INFINITY;
    const float share = std::min(bulk.shares(0, k), wanted);
    Eigen::ArrayXf::Map(parts.data(), width) += share / neighbour_share * squares.col(k);
    wanted -= share;
  }
  return parts;
}

}  // namespace cda
