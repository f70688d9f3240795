#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "cda/matrix.h"

namespace cda {

/// Passes over some centred rows, handing them to its argument a chunk at a time.
using Sweep = std::function<void(const std::function<void(const Matrix&)>&)>;

struct PrincipalComponents {
  Matrix basis;                   ///< Orthonormal rows, by falling variance.
  std::vector<double> variances;  ///< Of the rows along each.
};

/// The top `count` components, by subspace iteration.
PrincipalComponents principal_components(const Sweep& sweep, std::size_t rows, std::size_t width,
                                         std::size_t count, std::uint64_t seed);

}  // namespace cda
