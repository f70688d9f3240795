#include "modality/patches/smooth_fill.h"

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/chunks.h"
#include "core/product.h"

namespace cda {
namespace {

/// Δu, where an edge pixel is its own missing neighbour.
float laplacian(const auto& u, std::size_t y, std::size_t x, const Matrix& size) {
  return u(y - (y > 0 ? 1 : 0), x) + u(std::min(y + 1, size.rows() - 1), x) + u(y, x - (x > 0 ? 1 : 0)) +
         u(y, std::min(x + 1, size.cols() - 1)) - 4 * u(y, x);
}

struct Hole {
  std::uint32_t y = 0;
  std::uint32_t x = 0;
};

/// ΔΔu at each hole.
void bend(const Matrix& u, const std::vector<Hole>& holes, std::vector<float>& result) {
  const auto step = static_cast<std::ptrdiff_t>(u.cols());
  for (std::size_t k = 0; const auto [y, x] : holes) {
    const float* p = &u(y, x);
    result[k++] =
        y < 2 || x < 2 || y + 2 >= u.rows() || x + 2 >= u.cols()
            ? laplacian([&](std::size_t i, std::size_t j) { return laplacian(u, i, j, u); }, y, x, u)
            : 20 * p[0] - 8 * (p[-1] + p[1] + p[-step] + p[step]) +
                  2 * (p[-step - 1] + p[-step + 1] + p[step - 1] + p[step + 1]) + p[-2] + p[2] +
                  p[-2 * step] + p[2 * step];
  }
}

/// Conjugate gradients on ΔΔu = 0.
void relax(Matrix& u, const std::vector<Hole>& holes) {
  std::vector<float> residual(holes.size());
  std::vector<float> bent(holes.size());
  bend(u, holes, residual);
  Matrix direction(u.rows(), u.cols());
  const double at_start = inner_product(residual, residual);
  double squares = at_start;
  double kept = 0;
  for (int round = 0; round < 100 && squares > 1e-6 * at_start; ++round) {
    for (std::size_t k = 0; const auto [y, x] : holes)
      direction(y, x) = static_cast<float>(kept) * direction(y, x) - residual[k++];
    bend(direction, holes, bent);
    double curvature = 0;
    for (std::size_t k = 0; const auto [y, x] : holes) curvature += double{direction(y, x)} * bent[k++];
    if (!(curvature > 0)) return;
    const auto length = static_cast<float>(squares / curvature);
    for (std::size_t k = 0; const auto [y, x] : holes) {
      u(y, x) += length * direction(y, x);
      residual[k] += length * bent[k];
      ++k;
    }
    kept = inner_product(residual, residual) / squares;
    squares *= kept;
  }
}

/// The mean of the known pixels in each 2 × 2.
Matrix halved(const Matrix& plane) {
  Matrix half(divide_up(plane.rows(), 2), divide_up(plane.cols(), 2));
  Matrix counts = half;
  for (std::size_t y = 0; y < plane.rows(); ++y) {
    for (std::size_t x = 0; x < plane.cols(); ++x) {
      if (std::isnan(plane(y, x))) continue;
      half(y / 2, x / 2) += plane(y, x);
      ++counts(y / 2, x / 2);
    }
  }
  std::ranges::transform(half.values(), counts.values(), half.data(), std::divides());
  return half;
}

}  // namespace

// A wide hole would take thousands of rounds, so each size starts from the fill of half the size.
void fill_smoothly(Matrix& plane) {
  std::vector<Hole> holes;
  for (std::uint32_t y = 0; y < plane.rows(); ++y) {
    for (std::uint32_t x = 0; x < plane.cols(); ++x) {
      if (std::isnan(plane(y, x))) holes.push_back({y, x});
    }
  }
  if (holes.empty()) return;
  if (holes.size() == plane.values().size()) return static_cast<void>(std::ranges::fill(plane.values(), 0));
  Matrix half = halved(plane);
  fill_smoothly(half);
  for (const auto [y, x] : holes) plane(y, x) = half(y / 2, x / 2);
  half = {};
  relax(plane, holes);
}

}  // namespace cda
