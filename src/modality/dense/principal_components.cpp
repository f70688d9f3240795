#include "modality/dense/principal_components.h"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <array>

#include "cda/error.h"
#include "core/product.h"
#include "core/random.h"

namespace cda {
namespace {

constexpr std::size_t spare_directions = 48;
constexpr std::size_t widest_stored_covariance = 8192;
/// The products with C before each QR. Loosely converged components cost CIFAR-10's probe half a point.
constexpr std::array products_in_each_round{1, 2, 2, 2};

/// Eigen is column-major, so it sees a matrix of ours transposed.
Eigen::Map<Eigen::MatrixXf> transposed_view(Matrix& matrix) {
  return {matrix.data(), static_cast<Eigen::Index>(matrix.cols()), static_cast<Eigen::Index>(matrix.rows())};
}

/// Divides by the largest magnitude, which it returns, so that repeated products stay within float32.
float normalise(Matrix& matrix) {
  auto values = transposed_view(matrix);
  if (!values.allFinite()) {
    throw InputError("the values are too large for principal components in float32. Switch standardize on.");
  }
  const float largest = std::max(values.cwiseAbs().maxCoeff(), 1e-30F);
  values /= largest;
  return largest;
}

/// Householder's QR stays orthonormal even when the data has fewer directions than were asked for.
void orthonormalise_rows(Matrix& matrix) {
  auto vectors = transposed_view(matrix);
  const Eigen::HouseholderQR<Eigen::MatrixXf> qr(vectors);
  vectors = qr.householderQ() * Eigen::MatrixXf::Identity(vectors.rows(), vectors.cols());
}

/// XᵀX. Only the strips on and above the diagonal are multiplied out.
Matrix scatter_of(const Sweep& sweep, std::size_t width) {
  constexpr std::size_t strip_height = 384;
  std::vector<Matrix> strips;
  for (std::size_t top = 0; top < width; top += strip_height) {
    strips.emplace_back(std::min(strip_height, width - top), width - top);
  }
  sweep([&](const Matrix& x) {
    for (Matrix& strip : strips) {
      const std::size_t top = width - strip.cols();
      multiply(transposed(columns(x, top, strip.rows())), columns(x, top, strip.cols()), strip.data(), 1);
    }
  });
  Matrix scatter(width, width);
  for (std::size_t i = 0; i < width; ++i) {
    const Matrix& strip = strips[i / strip_height];
    std::ranges::copy(strip.row(i % strip_height), &scatter(i, width - strip.cols()));
  }
  auto view = transposed_view(scatter);
  view.triangularView<Eigen::StrictlyUpper>() = view.transpose();
  return scatter;
}

/// Q ↦ Q C, where C = XᵀX is stored if that is quicker than passing over the rows each time.
std::function<Matrix(const Matrix&)> times_scatter(const Sweep& sweep, std::size_t rows, std::size_t width) {
  if (width <= std::min(widest_stored_covariance, 2 * rows)) {
    return [scatter = scatter_of(sweep, width)](const Matrix& q) { return multiply(q, scatter); };
  }
  return [&sweep](const Matrix& q) {
    Matrix product(q.rows(), q.cols());
    sweep([&](const Matrix& x) { multiply(transposed(multiply(x, transposed(q))), x, product.data(), 1); });
    return product;
  };
}

}  // namespace

PrincipalComponents principal_components(const Sweep& sweep, std::size_t rows, std::size_t width,
                                         std::size_t count, std::uint64_t seed) {
  const auto times_c = times_scatter(sweep, rows, width);
  const std::size_t size = std::min(width, count + spare_directions);
  Matrix q(size, width);
  if (size == width) {
    transposed_view(q).setIdentity();
  } else {  // Q ← orthonormal(Q C), from a random Q, until it spans the top components.
    const Key key(seed, Purpose::whitening);
    for (std::size_t i = 0; i < size * width; ++i) q.values()[i] = key.uniform(i) - 0.5F;
    for (const int products : products_in_each_round) {
      for (int i = 0; i < products; ++i) normalise(q = times_c(q));
      orthonormalise_rows(q);
    }
  }
  // Rayleigh and Ritz: the eigenvectors of Q C Qᵀ rotate Q onto the components.
  Matrix projected = multiply(times_c(q), transposed(q));
  const double unit = normalise(projected) / static_cast<double>(rows);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(transposed_view(projected));

  PrincipalComponents components;
  Matrix rotation(count, size);
  for (std::size_t i = 0; i < count; ++i) {
    const auto rising_index = static_cast<Eigen::Index>(size - 1 - i);
    std::copy_n(solver.eigenvectors().col(rising_index).data(), size, rotation.row(i).data());
    components.variances.push_back(std::max(solver.eigenvalues()[rising_index] * unit, 0.0));
  }
  components.basis = multiply(rotation, q);
  return components;
}

}  // namespace cda
