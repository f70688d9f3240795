#pragma once

// The way between the library's matrices and Eigen's.

#include <Eigen/Core>

#include "core/product.h"

namespace cda {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline auto mapped(const Matrix& matrix) {
  return RowMajor::Map(matrix.data(), static_cast<Eigen::Index>(matrix.rows()),
                       static_cast<Eigen::Index>(matrix.cols()));
}

inline Matrix matrix_of(const RowMajor& values) {
  return copy_of(
      {values.data(), static_cast<std::size_t>(values.rows()), static_cast<std::size_t>(values.cols())});
}

/// The softmax of each row.
inline RowMajor memberships_from(RowMajor logits) {
  const Eigen::VectorXf tops = logits.rowwise().maxCoeff();
  logits = (logits.colwise() - tops).array().max(-30).exp();
  const Eigen::VectorXf sums = logits.rowwise().sum();
  return logits.array().colwise() / sums.array();
}

}  // namespace cda
