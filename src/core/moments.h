#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "cda/matrix.h"

namespace cda {

/// Each column's running mean and variance, by Welford's updates.
class ColumnMoments {
 public:
  explicit ColumnMoments(std::size_t width) : means_(width), squares_(width) {}

  void add(std::span<const float> row) {
    const double weight = 1 / static_cast<double>(++count_);
    for (std::size_t j = 0; j < row.size(); ++j) {
      const double deviation = row[j] - means_[j];
      means_[j] += weight * deviation;
      squares_[j] += deviation * (row[j] - means_[j]);
    }
  }

  /// Over `count` columns from `first` on.
  double mean_variance(std::size_t first, std::size_t count) const {
    const auto squares = std::span(squares_).subspan(first, count);
    return std::accumulate(squares.begin(), squares.end(), 0.0) / static_cast<double>(count * count_);
  }

  Matrix means() const {
    Matrix means(1, means_.size());
    std::ranges::copy(means_, means.data());
    return means;
  }

  /// Standard deviations to divide by: a constant column gets 1.
  Matrix spreads() const {
    Matrix spreads(1, means_.size());
    for (std::size_t j = 0; j < means_.size(); ++j) {
      const auto spread = static_cast<float>(std::sqrt(mean_variance(j, 1)));
      spreads(0, j) = std::isnormal(spread) ? spread : 1;
    }
    return spreads;
  }

 private:
  std::size_t count_ = 0;
  std::vector<double> means_;
  std::vector<double> squares_;
};

}  // namespace cda
