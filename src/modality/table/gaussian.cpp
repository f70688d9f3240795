#include "modality/table/gaussian.h"

#include <numeric>

#include "core/factorisations.h"
#include "core/threads.h"
#include "model/folds.h"

namespace cda {
namespace {

constexpr std::size_t most_variables = 128;
constexpr std::size_t most_indicators = 16;
constexpr std::size_t rows_for_a_variable = 3;
constexpr int most_rounds_of_em = 30;
constexpr float indicator = 2;  // An even split then has a variance of 1, as a number has.

using Eigen::MatrixXd;
using Eigen::VectorXd;

auto in_eigen(const Matrix& matrix) {
  using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return RowMajor::Map(matrix.data(), static_cast<Eigen::Index>(matrix.rows()),
                       static_cast<Eigen::Index>(matrix.cols()))
      .cast<double>();
}

MatrixXd inverse_of(const MatrixXd& positive) {
  return solve_positive(positive, MatrixXd::Identity(positive.rows(), positive.cols()));
}

Matrix variables_of_classes(const Marginal& marginal, std::size_t width) {
  Matrix variables(marginal.shares.size(), width);
  std::vector<std::size_t> order(marginal.shares.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return marginal.shares[k]; });
  for (std::size_t k = 0; width > 0 && k < marginal.means.size(); ++k)
    variables(k, 0) = marginal.warp(marginal.means[k]);
  for (std::size_t v = 0; !marginal.is_number() && v < width; ++v) variables(order[v], v) = indicator;
  return variables;
}

/// −½ (v − mean)ᵀ precision (v − mean) for each row v of `classes`.
VectorXd log_densities(const Matrix& classes, const VectorXd& mean, const MatrixXd& precision) {
  const MatrixXd deviations = in_eigen(classes).rowwise() - mean.transpose();
  return -(deviations.lazyProduct(precision).cwiseProduct(deviations)).rowwise().sum() / 2;
}

/// From the sum of [x 1]ᵀ [x 1] over some rows. A few imagined rows without any correlation keep it regular.
Matrix parameters_from(const MatrixXd& moments) {
  const Eigen::Index width = moments.rows() - 1;
  const double count = std::max(moments(width, width), 1.0);
  const VectorXd mean = moments.col(width).head(width) / count;
  const double imagined = 0.1 + static_cast<double>(width * width) / count;
  MatrixXd scatter = moments.topLeftCorner(width, width) - count * mean * mean.transpose();
  scatter.diagonal().array() += imagined + 1e-4 * count;
  Matrix parameters(width + 1, width);
  auto by_column = Eigen::MatrixXf::Map(parameters.data(), width, width + 1);
  by_column << inverse_of(scatter / (count + imagined)).cast<float>(), mean.cast<float>();
  return parameters;
}

}  // namespace

/// A row's variables less the mean, with each gap at its expected value.
struct GaussianModel::Completed {
  VectorXd deviations;
  std::vector<Eigen::Index> gaps;
  MatrixXd covariance;  ///< Of the gaps.
};

GaussianModel::GaussianModel(std::span<const Marginal> marginals, std::span<const ColumnFit> fits)
    : marginals_(marginals) {
  for (std::size_t j = 0, end = 0; j < fits.size(); width_ += fits[j++].gaussian_width) {
    const std::vector<float>& shares = marginals[j].shares;
    end += marginals[j].run_from(0).size;
    Block& block = blocks_.emplace_back(
        Block{width_, end - shares.size(), variables_of_classes(marginals[j], fits[j].gaussian_width)});
    if (block.classes.empty()) continue;
    const VectorXd weights = Eigen::VectorXf::Map(shares.data(), std::ssize(shares)).cast<double>();
    const MatrixXd classes = in_eigen(block.classes);
    const VectorXd mean = classes.transpose() * weights;
    MatrixXd covariance = classes.transpose() * weights.asDiagonal() * classes - mean * mean.transpose();
    covariance.diagonal().array() += 1e-4;
    const VectorXd baseline = log_densities(block.classes, mean, inverse_of(covariance));
    block.baseline.assign(baseline.begin(), baseline.end());
  }
}

std::vector<std::size_t> GaussianModel::widths_for(std::span<const Marginal> marginals, std::size_t rows) {
  std::vector<std::size_t> widths(marginals.size());
  for (std::size_t most = most_indicators; most > 0; --most) {
    std::ranges::transform(marginals, widths.begin(), [&](const Marginal& marginal) {
      return std::min(marginal.shares.size() - 1, marginal.is_number() ? 1 : most);
    });
    if (std::reduce(widths.begin(), widths.end()) <= std::min(most_variables, rows / rows_for_a_variable))
      return widths;
  }
  return std::vector<std::size_t>(marginals.size());
}

// With the precision Λ, the gaps m and the known variables o:   Cov x_m = Λ_mm⁻¹;   E x_m = −Λ_mm⁻¹ Λ_mo x_o
GaussianModel::Completed GaussianModel::completed(const Matrix& parameters,
                                                  std::span<const float> row) const {
  Completed result{VectorXd::Zero(static_cast<Eigen::Index>(width_))};
  for (std::size_t j = 0; j < row.size(); ++j) {
    const Marginal& marginal = marginals_[j];
    for (std::size_t v = 0; v < blocks_[j].classes.cols(); ++v) {
      const std::size_t at = blocks_[j].first + v;
      if (!marginal.knows(row[j])) {
        result.gaps.push_back(static_cast<Eigen::Index>(at));
        continue;
      }
      const float x = marginal.is_number() ? marginal.warp(marginal.range().clip(row[j]))
                                           : blocks_[j].classes(marginal.class_of(row[j]), v);
      result.deviations[static_cast<Eigen::Index>(at)] = x - parameters(width_, at);
    }
  }
  if (result.gaps.empty()) return result;
  const MatrixXd of_gaps = in_eigen(parameters)(result.gaps, Eigen::all);
  result.covariance = inverse_of(of_gaps(Eigen::all, result.gaps));
  const VectorXd expected = -result.covariance * (of_gaps * result.deviations);
  result.deviations(result.gaps) = expected;
  return result;
}

// All members share the expected values of the gaps, which any one fold hardly moves.
std::vector<Matrix> GaussianModel::fit(const Matrix& rows, std::size_t members) const {
  if (width_ == 0) return {};
  const auto width = static_cast<Eigen::Index>(width_);
  std::vector<MatrixXd> folds(fold_count(members));
  const std::vector<std::uint8_t> fold_of_row = folds_of(Rows(rows.values(), rows.cols()), folds.size());
  MatrixXd all = MatrixXd::Identity(width + 1, width + 1);
  for (int round = 0; round < most_rounds_of_em; ++round) {
    const Matrix parameters = parameters_from(all);
    in_parallel(folds.size(), [&](std::size_t k) {
      const std::vector<std::size_t> own = rows_by_fold(fold_of_row, k, true);
      MatrixXd values = MatrixXd::Ones(width + 1, std::ssize(own));
      folds[k] = MatrixXd::Zero(width + 1, width + 1);
      for (Eigen::Index n = 0; n < values.cols(); ++n) {
        const Completed row = completed(parameters, rows.row(own[n]));
        values.col(n).head(width) = row.deviations + in_eigen(parameters).row(width).transpose();
        folds[k](row.gaps, row.gaps) += row.covariance;
      }
      folds[k].noalias() += values * values.transpose();
    });
    const MatrixXd before = std::exchange(all, std::accumulate(folds.begin() + 1, folds.end(), folds[0]));
    if ((all - before).cwiseAbs().maxCoeff() < 5e-4 * static_cast<double>(rows.rows())) break;
  }
  std::vector<Matrix> parameters;
  for (std::size_t k = 0; k < members; ++k) parameters.push_back(parameters_from(all - folds[k]));
  return parameters;
}

// A known cell b, given the other known ones, has the precision P = Λ_bb − Λ_bm Λ_mm⁻¹ Λ_mb and the mean
// x_b − P⁻¹ (Λ x)_b.
void GaussianModel::log_ratios(const Matrix& parameters, std::span<const float> row, bool for_all,
                               std::span<float> ratios) const {
  const Completed own = completed(parameters, row);
  Eigen::Index gaps_before = 0;
  for (std::size_t j = 0; j < row.size(); ++j) {
    const Block& block = blocks_[j];
    const bool is_known = marginals_[j].knows(row[j]);
    if (block.classes.empty() || (is_known && !for_all)) continue;
    const auto first = static_cast<Eigen::Index>(block.first);
    const auto size = static_cast<Eigen::Index>(block.classes.cols());
    VectorXd mean = own.deviations.segment(first, size) +
                    in_eigen(parameters).bottomRows(1).middleCols(first, size).transpose();
    MatrixXd precision;
    if (is_known) {
      const MatrixXd of_cell = in_eigen(parameters).middleRows(first, size);
      const MatrixXd with_gaps = of_cell(Eigen::all, own.gaps);
      precision = of_cell.middleCols(first, size) - with_gaps * own.covariance * with_gaps.transpose();
      mean -= solve_positive(precision, of_cell * own.deviations);
    } else {
      precision = inverse_of(own.covariance.block(gaps_before, gaps_before, size, size));
      gaps_before += size;
    }
    const VectorXd densities = log_densities(block.classes, mean, precision);
    for (std::size_t k = 0; k < block.baseline.size(); ++k)
      ratios[block.first_output + k] =
          static_cast<float>(densities[static_cast<Eigen::Index>(k)]) - block.baseline[k];
  }
}

}  // namespace cda
