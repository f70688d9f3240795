#pragma once

#include <cstdint>

#include "cda/matrix.h"

namespace cda {

/// K Gaussians in r dimensions.
struct Mixture {
  Matrix shares;   ///< 1 × K.
  Matrix centres;  ///< K × r.
  Matrix factors;  ///< K r × r: the lower Cholesky factor of each covariance.
};

/// A Gaussian for each k-means cluster of the distinct points. No cluster is so small that it would give its
/// points away, unless it is the only one.
Mixture fit_mixture(const Matrix& all_points, std::uint64_t seed);

}  // namespace cda
