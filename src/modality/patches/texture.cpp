#include "modality/patches/texture.h"

#include <Eigen/Cholesky>
#include <array>
#include <cmath>
#include <numbers>

#include "core/eigen.h"
#include "core/k_means.h"
#include "core/product.h"
#include "core/random.h"
#include "core/threads.h"

namespace cda {
namespace {

constexpr std::size_t calibration_side = 48;  // Blocks of this size are nearly independent.
constexpr std::array<std::size_t, 3> edge_scales{1, 2, 4};
constexpr std::array<std::array<int, 2>, 4> edge_directions{{{0, 1}, {1, 0}, {1, 1}, {1, -1}}};

/// ½ ln of the local mean of (u(p + d) − u(p − d))².
Matrix edge_strength(const Matrix& plane, std::size_t scale, const std::array<int, 2>& direction) {
  const auto offset = static_cast<std::ptrdiff_t>(scale) *
                      (direction[0] * static_cast<std::ptrdiff_t>(plane.cols()) + direction[1]);
  Matrix squares(plane.rows(), plane.cols());
  for (std::ptrdiff_t k = offset; k + offset < std::ssize(plane.values()); ++k) {
    const float difference = plane.data()[k + offset] - plane.data()[k - offset];
    squares.data()[k] = difference * difference;
  }
  squares = blurred(std::move(squares), 4);
  for (float& value : squares.values()) value = std::log(value + 0.003F) / 2;
  return squares;
}

/// A row for each pixel: each channel's local mean at three scales, and the strength of edges of brightness
/// at three scales in four directions.
Matrix statistics_of(Planes planes, const Texture& texture) {
  for (Matrix& plane : planes) {
    for (float& value : plane.values()) value = (value - texture.centre) / texture.spread;
  }
  to_opponent_colours(planes);
  Matrix statistics(texture_statistics(planes.size()), planes[0].values().size());
  std::size_t next = 0;
  const auto add = [&](const Matrix& map) {
    std::ranges::copy(map.values(), statistics.row(next++).begin());
  };
  for (const std::size_t scale : edge_scales) {
    for (const Matrix& plane : planes) add(blurred(plane, scale == 4 ? 6 : scale * 3 / 2));
    const Matrix smooth = blurred(planes[0], scale / 2);
    for (const auto& direction : edge_directions) add(edge_strength(smooth, scale, direction));
  }
  return copy_of(transposed(statistics));
}

/// The local mean of the distance to the nearest centre.
Matrix raw_distances(const Texture& texture, const Planes& planes) {
  const Matrix points = multiply(statistics_of(planes, texture), texture.whitening);
  const Eigen::RowVectorXf lengths = mapped(texture.centres).rowwise().squaredNorm();
  Matrix distances(planes[0].rows(), planes[0].cols());
  for (std::size_t y = 0; y < distances.rows(); ++y) {
    const Matrix products =
        multiply({points.row(y * distances.cols()).data(), distances.cols(), points.cols()},
                 transposed(texture.centres));
    for (std::size_t x = 0; x < distances.cols(); ++x) {
      const auto point = points.row(y * distances.cols() + x);
      const float nearest = (lengths - 2 * mapped(products).row(static_cast<Eigen::Index>(x))).minCoeff();
      distances(y, x) = static_cast<float>(std::sqrt(std::max(inner_product(point, point) + nearest, 1e-4)));
    }
  }
  return blurred(std::move(distances), 5);
}

/// Whitens the points by the Cholesky factor of their covariance, and clusters them.
void fit_clusters(const Matrix& points, Texture& texture, std::uint64_t seed) {
  const RowMajor centred = mapped(points).rowwise() - mapped(points).colwise().mean();
  const auto identity = RowMajor::Identity(centred.cols(), centred.cols());
  const RowMajor covariance =
      centred.transpose() * centred / static_cast<float>(points.rows()) + 1e-3F * identity;
  texture.whitening = matrix_of(covariance.llt().matrixU().solve(identity));
  const Matrix white = distinct_points(multiply(points, texture.whitening));
  texture.centres =
      centres_of(white, k_means(white, std::clamp<std::size_t>(white.rows() / 10, 1, 32), seed));
}

/// Pictures take the two folds in turn. A lone one has the left of each crop in one, and the right in the
/// other.
std::size_t fold_of(const std::vector<TextureCrop>& crops, std::size_t crop, std::size_t side) {
  return crops.back().picture == 0 ? side : crops[crop].picture % 2;
}

/// The statistics of random pixels of each fold, row after row.
std::array<std::vector<float>, 2> sample_folds(const std::vector<TextureCrop>& crops, const Texture& texture,
                                               std::uint64_t seed) {
  std::vector<std::array<std::vector<float>, 2>> parts(crops.size());
  in_parallel(crops.size(), [&](std::size_t i) {
    const Matrix statistics = statistics_of(crops[i].planes, texture);
    const Matrix& plane = crops[i].planes[0];
    const std::size_t half = plane.cols() / 2 - texture_margin;
    for (std::size_t k = 0; k < 16'000 / crops.size(); ++k) {
      const Key key = Key(seed, Purpose::sampling).at(i).at(k);
      const std::size_t y = texture_margin + key.bits(0) % (plane.rows() - 2 * texture_margin);
      const std::size_t x = texture_margin + k % 2 * half + key.bits(1) % half;
      std::ranges::copy(statistics.row(y * plane.cols() + x),
                        std::back_inserter(parts[i][fold_of(crops, i, k % 2)]));
    }
  });
  std::array<std::vector<float>, 2> folds;
  for (const auto& part : parts) {
    for (std::size_t fold = 0; fold < 2; ++fold)
      std::ranges::copy(part[fold], std::back_inserter(folds[fold]));
  }
  return folds;
}

/// ln of the greatest distance in each block of one half of a crop.
std::vector<float> block_maxima(const Matrix& distances, std::size_t side) {
  const std::size_t half = distances.cols() / 2 - texture_margin;
  std::vector<float> maxima;
  for (const Window& block : tiles_of(distances.rows() - 2 * texture_margin, half, calibration_side)) {
    const auto index = [](std::size_t i) { return static_cast<Eigen::Index>(i); };
    maxima.push_back(std::log(mapped(distances)
                                  .block(index(texture_margin + block.top),
                                         index(texture_margin + side * half + block.left),
                                         index(block.height), index(block.width))
                                  .maxCoeff()));
  }
  return maxima;
}

float blocks_in(std::size_t pixels) {
  return static_cast<float>(pixels) / (calibration_side * calibration_side);
}

/// The mean and the standard deviation.
std::pair<float, float> moments_of_values(const std::vector<float>& values) {
  const Eigen::ArrayXd all = Eigen::ArrayXf::Map(values.data(), std::ssize(values)).cast<double>();
  return {static_cast<float>(all.mean()), static_cast<float>(std::sqrt((all - all.mean()).square().mean()))};
}

}  // namespace

std::size_t texture_statistics(std::size_t channels) {
  return edge_scales.size() * (channels + edge_directions.size());
}

Texture fit_texture(const std::vector<TextureCrop>& crops, std::uint64_t seed) {
  std::vector<float> values;
  for (const TextureCrop& crop : crops) {
    for (const Matrix& plane : crop.planes) {
      for (std::size_t k = 0; k < plane.values().size(); k += 7) values.push_back(plane.data()[k]);
    }
  }
  const auto [centre, spread] = moments_of_values(values);
  Texture texture{centre, spread > 0 ? spread : 1};
  std::array<std::vector<float>, 2> folds = sample_folds(crops, texture, seed);
  const auto fit = [&, width = texture_statistics(crops[0].planes.size())](const std::vector<float>& rows) {
    fit_clusters(copy_of({rows.data(), rows.size() / width, width}), texture, seed);
  };

  // Each fold is measured by a fit to the other.
  values.clear();
  for (std::size_t fold = 0; fold < 2; ++fold) {
    fit(folds[1 - fold]);
    std::vector<std::vector<float>> maxima(crops.size());
    in_parallel(crops.size(), [&](std::size_t i) {
      if (fold_of(crops, i, fold) != fold) return;
      const Matrix distances = raw_distances(texture, crops[i].planes);
      for (std::size_t side = 0; side < 2; ++side) {
        if (fold_of(crops, i, side) == fold)
          std::ranges::copy(block_maxima(distances, side), std::back_inserter(maxima[i]));
      }
    });
    for (const auto& some : maxima) values.insert(values.end(), some.begin(), some.end());
  }
  const auto [mean, deviation] = moments_of_values(values);
  texture.scale = std::max(deviation * std::sqrt(6.0F) / std::numbers::pi_v<float>, 0.02F);
  float blocks = 0;  // Of the full size, which those that were measured may fall short of.
  for (const TextureCrop& crop : crops)
    blocks += blocks_in((crop.planes[0].rows() - 2 * texture_margin) *
                        (crop.planes[0].cols() - 2 * texture_margin));
  texture.location = mean + texture.scale * (std::log(static_cast<float>(values.size()) / blocks) -
                                             std::numbers::egamma_v<float>);
  // Two standard errors wider, as a scale that came out too small would flag good pictures.
  texture.scale *= 1 + 2 / std::sqrt(static_cast<float>(values.size()));
  folds[0].insert(folds[0].end(), folds[1].begin(), folds[1].end());
  fit(folds[0]);
  return texture;
}

Matrix distances_from(const Texture& texture, const Planes& planes) {
  Matrix distances = raw_distances(texture, planes);
  for (float& distance : distances.values()) distance /= std::exp(texture.location);
  return distances;
}

// One block stays under d with the probability exp(−d^(−1 / scale)), and n blocks with its nth power.
double p_value_of(const Texture& texture, float distance, std::size_t pixels) {
  const double blocks = std::max(blocks_in(pixels), 1.0F);
  return -std::expm1(-blocks * std::pow(double{distance}, -1 / double{texture.scale}));
}

}  // namespace cda
