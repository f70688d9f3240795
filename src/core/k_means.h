#pragma once

#include <cstdint>
#include <vector>

#include "cda/matrix.h"

namespace cda {

/// Indices of points.
using Cluster = std::vector<std::size_t>;

/// Copies of one point would make a cluster of their own, with that very point as its centre.
Matrix distinct_points(const Matrix& points);

/// At most `count` clusters. None is so small that its centre would give its points away, unless it is the
/// only one.
std::vector<Cluster> k_means(const Matrix& points, std::size_t count, std::uint64_t seed);

Matrix centres_of(const Matrix& points, const std::vector<Cluster>& clusters);

}  // namespace cda
