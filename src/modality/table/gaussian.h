#pragma once

#include "cda/model.h"
#include "model/marginal.h"

namespace cda {

/// A Gaussian model of a table's rows. It carries straight lines exactly, and from few rows, where a network
/// cannot. A number is one variable, its warped value. A column of categories has an indicator for each of
/// its commonest ones, and is predicted as in linear discriminant analysis.
class GaussianModel {
 public:
  /// The marginals must outlive it.
  GaussianModel(std::span<const Marginal> marginals, std::span<const ColumnFit> fits);

  /// Each column's number of variables. All are 0 if there would be too many for so many `rows`.
  static std::vector<std::size_t> widths_for(std::span<const Marginal> marginals, std::size_t rows);

  /// For each member, the precision matrix over the mean of the rows outside its fold, by EM across the gaps.
  std::vector<Matrix> fit(const Matrix& rows, std::size_t members) const;

  /// log(p(class | the row's other cells) / p(class)), up to a constant, laid out as a network's outputs. It
  /// is found for the gaps, and if `for_all` then for the known cells too.
  void log_ratios(const Matrix& parameters, std::span<const float> row, bool for_all,
                  std::span<float> ratios) const;

 private:
  struct Block {
    std::size_t first = 0;         ///< Among the variables.
    std::size_t first_output = 0;  ///< Of its classes.
    Matrix classes;                ///< The variables of each class.
    std::vector<float> baseline;   ///< Each class's log-density under the column's own mean and covariance.
  };
  struct Completed;

  Completed completed(const Matrix& parameters, std::span<const float> row) const;

  std::span<const Marginal> marginals_;
  std::vector<Block> blocks_;
  std::size_t width_ = 0;
};

}  // namespace cda
