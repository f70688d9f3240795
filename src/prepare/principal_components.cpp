#include "prepare/principal_components.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>

#include "base/product.h"
#include "base/random.h"
#include "cda/error.h"

namespace cda {
namespace {

constexpr std::size_t spare_directions = 48;
constexpr int power_passes = 2;

/// Eigen is column-major, so it sees a matrix of ours transposed.
Eigen::Map<Eigen::MatrixXf> transposed_view(Matrix& matrix) {
  return {matrix.data(), static_cast<Eigen::Index>(matrix.cols()), static_cast<Eigen::Index>(matrix.rows())};
}

void require_finite(Matrix& matrix) {
  if (!transposed_view(matrix).allFinite()) {
    throw InputError("the values are too large for principal components in float32. Switch standardize on.");
  }
}

/// Householder's QR stays orthonormal even when the data has fewer directions than were asked for.
void orthonormalise_rows(Matrix& matrix) {
  require_finite(matrix);
  auto columns = transposed_view(matrix);
  columns /= std::max(columns.cwiseAbs().maxCoeff(), 1e-30F);
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr(columns);
  columns = qr.householderQ() * Eigen::MatrixXf::Identity(columns.rows(), columns.cols());
}

/// Orthonormal rows that nearly span the top `size` components:  Q ← orthonormal(Q XᵀX), from a random Q.
Matrix leading_subspace(const Sweep& sweep, std::size_t width, std::size_t size, std::uint64_t seed) {
  Matrix subspace(size, width);
  if (size == width) {
    transposed_view(subspace).setIdentity();
    return subspace;
  }
  const Key key(seed, Purpose::whitening);
  for (std::size_t i = 0; i < size * width; ++i) subspace.values()[i] = key.uniform(i) - 0.5F;
  for (int pass = 0; pass < power_passes; ++pass) {
    Matrix next(size, width);
    sweep(
        [&](const Matrix& x) { multiply(transposed(multiply(x, transposed(subspace))), x, next.data(), 1); });
    orthonormalise_rows(next);
    subspace = std::move(next);
  }
  return subspace;
}

}  // namespace

// Rayleigh and Ritz: the eigenvectors of the covariance of Z = X Qᵀ rotate Q onto the components.
PrincipalComponents principal_components(const Sweep& sweep, std::size_t width, std::size_t count,
                                         std::uint64_t seed) {
  const std::size_t size = std::min(width, count + spare_directions);
  const Matrix subspace = leading_subspace(sweep, width, size, seed);
  Matrix scatter(size, size);
  double rows = 0;
  sweep([&](const Matrix& x) {
    const Matrix z = multiply(x, transposed(subspace));
    multiply(transposed(z), z, scatter.data(), 1);
    rows += static_cast<double>(x.rows());
  });
  require_finite(scatter);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(transposed_view(scatter));

  PrincipalComponents components;
  Matrix rotation(count, size);
  for (std::size_t i = 0; i < count; ++i) {
    const auto rising_index = static_cast<Eigen::Index>(size - 1 - i);
    std::copy_n(solver.eigenvectors().col(rising_index).data(), size, rotation.row(i).data());
    components.variances.push_back(std::max(solver.eigenvalues()[rising_index] / rows, 0.0));
  }
  components.basis = multiply(rotation, subspace);
  return components;
}

}  // namespace cda
