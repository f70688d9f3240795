#include "modality/counts/smoother.h"

#include <cmath>
#include <numeric>

#include "core/chunks.h"
#include "core/eigen.h"
#include "core/factorisations.h"
#include "core/k_means.h"
#include "data/sampling.h"
#include "io/gather.h"
#include "model/molecules.h"

namespace cda {
namespace {

constexpr int molecule_folds = 4;
constexpr std::size_t most_dense_counts = 30'000'000;
constexpr float least_own_weight =
    0.03F;  // With none, genes that nothing predicts would all follow the total.

/// The molecules of one fold, and the others.
std::pair<Matrix, Matrix> split_molecules(Matrix rest, int fold, Key key) {
  Matrix held(rest.rows(), rest.cols());
  const auto bound = [](int k) { return static_cast<float>(k) / molecule_folds; };
#pragma omp parallel for schedule(static)
  for (std::size_t k = 0; k < rest.values().size(); ++k) {
    if (rest.data()[k] > 0)
      rest.data()[k] -= held.data()[k] =
          molecules_within(rest.data()[k], bound(fold), bound(fold + 1), key.at(k));
  }
  return {std::move(held), std::move(rest)};
}

RowMajor points_of(const Smoother& smoother, const Matrix& features) {
  return (mapped(features).rowwise() - mapped(smoother.mean).row(0)) * mapped(smoother.axes);
}

/// The leading principal components, scaled so that a point lies 1 from its cluster's centre on average.
void fit_clusters_of_cells(Smoother& smoother, const Matrix& features, std::uint64_t seed) {
  smoother.mean = matrix_of(mapped(features).colwise().mean());
  const RowMajor centred = mapped(features).rowwise() - mapped(smoother.mean).row(0);
  const Spectrum spectrum((centred.transpose() * centred).cast<double>());
  smoother.axes =
      matrix_of(spectrum.vectors.rightCols(std::min<Eigen::Index>(centred.cols(), 20)).cast<float>());
  const Matrix points = matrix_of(points_of(smoother, features));
  const std::vector<Cluster> clusters =
      k_means(points, std::clamp<std::size_t>(points.rows() / 30, 1, 40), seed);
  const Matrix centres = centres_of(points, clusters);
  float squares = 0;
  for (Eigen::Index k = 0; const Cluster& cluster : clusters)
    squares += (mapped(points)(cluster, Eigen::all).rowwise() - mapped(centres).row(k++)).squaredNorm();
  const float factor = 1 / std::sqrt(squares / static_cast<float>(points.rows()) + 1e-12F);
  smoother.axes = matrix_of(factor * mapped(smoother.axes));
  smoother.centres = matrix_of(factor * mapped(centres));
}

/// For each cell: its point, its memberships and 1.
Matrix regressors_of(const Smoother& smoother, const Matrix& features) {
  const RowMajor points = points_of(smoother, features);
  const auto centres = mapped(smoother.centres);
  RowMajor all(points.rows(), points.cols() + centres.rows() + 1);
  all << 0.5F * points,
      memberships_from(1.0F * ((2 * points * centres.transpose()).rowwise() -
                               centres.rowwise().squaredNorm().transpose())),
      RowMajor::Ones(points.rows(), 1);
  return matrix_of(all);
}

/// In the eigenbasis of the regressors, a gene has t ~ N(0, 1 + τ e). Returns the ridge regression's factors
/// τ e / (1 + τ e) for the likeliest τ, and that τ's gain in nats.
std::pair<Eigen::ArrayXd, double> likeliest_shrinkage(const Eigen::ArrayXd& t,
                                                      const Eigen::ArrayXd& eigenvalues) {
  Eigen::ArrayXd best = Eigen::ArrayXd::Zero(t.size());
  double most = 0;
  for (int step = 0; step < 14; ++step) {
    const Eigen::ArrayXd signal = std::pow(2.5, step) / eigenvalues.maxCoeff() * eigenvalues;
    const double gain = (t.square() * signal / (1 + signal) - signal.log1p()).sum() / 2;
    if (gain <= most) continue;
    most = gain;
    best = signal / (1 + signal);
  }
  return {best, most};
}

/// 0, unless the gene gains 3 nats beyond chance. The encoder has learnt these very cells' chance
/// correlations, which by Marchenko and Pastur's law raise the variance of t up to threefold.
Eigen::ArrayXd shrinkage_for(const Eigen::ArrayXd& t, const Eigen::ArrayXd& eigenvalues) {
  const bool is_predicted = likeliest_shrinkage(t / std::sqrt(2.5), eigenvalues).second > 3;
  return is_predicted ? likeliest_shrinkage(t, eigenvalues).first : Eigen::ArrayXd::Zero(t.size());
}

/// Each gene's share of the held-out molecules, by a regression in which a cell weighs as its molecules do.
void fit_weights(Smoother& smoother, const Rows& cells, const Encoder& encode, Key key,
                 const Context& context) {
  const Eigen::Index size = static_cast<Eigen::Index>(smoother.axes.cols() + smoother.centres.rows());
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size + 1, size + 1);
  Matrix products(size + 1, cells.width());
  Eigen::ArrayXf squares = Eigen::ArrayXf::Zero(mapped(products).cols());
  for_each_chunk(
      cells.count(), cells.width() / 4 + 1, "smoothing", context, [&](std::size_t first, std::size_t count) {
        const Matrix counts = read_in_parallel(cells, first, count);
        for (Eigen::Index i = 0; i < mapped(counts).rows(); ++i)
          squares +=
              mapped(counts).row(i).array().square().transpose() / (mapped(counts).row(i).sum() + 1e-9F);
        for (int fold = 0; fold < molecule_folds; ++fold) {
          const auto [held, rest] = split_molecules(counts, fold, key.at(first));
          const Matrix x = regressors_of(smoother, encode(rest));
          const Eigen::MatrixXd wide = mapped(x).cast<double>();
          const Eigen::VectorXd totals = mapped(held).rowwise().sum().cast<double>();
          gram += wide.transpose() * (totals.asDiagonal() * wide);
          multiply(transposed(x), held, products.data(), 1);
        }
      });
  const double molecules = gram(size, size) + 1e-9;
  const Eigen::VectorXd mean = gram.col(size).head(size) / molecules;
  const Spectrum spectrum(gram.topLeftCorner(size, size) - molecules * mean * mean.transpose());
  const Eigen::ArrayXd eigenvalues = spectrum.values.array().max(1e-6 * spectrum.values.maxCoeff() + 1e-9);
  RowMajor weights(size + 1, squares.size());
#pragma omp parallel for schedule(static)
  for (Eigen::Index j = 0; j < squares.size(); ++j) {
    const Eigen::VectorXd own = mapped(products).col(j).cast<double>();
    const double share = own(size) / molecules;
    const double variance =
        std::max((squares(j) - share * own(size)) / static_cast<double>(cells.count()), share + 1e-30);
    const Eigen::ArrayXd along = spectrum.vectors.transpose() * (own.head(size) - own(size) * mean);
    const Eigen::VectorXd slopes =
        spectrum.vectors *
        (shrinkage_for(along / (variance * eigenvalues).sqrt(), eigenvalues) * along / eigenvalues).matrix();
    weights.col(j) << slopes.cast<float>(), static_cast<float>(share - slopes.dot(mean));
  }
  smoother.weights = matrix_of(weights);
}

/// What the features predict, for cells of these totals. A line may fall below 0, which no count does.
Matrix prior_means(const Smoother& smoother, const Matrix& features, const Matrix& counts) {
  Matrix means = multiply(regressors_of(smoother, features), smoother.weights);
  const Matrix floors = multiply(regressors_of(smoother, smoother.mean), smoother.weights);
  for (std::size_t i = 0; i < means.rows(); ++i) {
    const float total = std::reduce(counts.row(i).begin(), counts.row(i).end());
    const float by_chance =
        smoother.total_pull *
        std::min(std::max(total - smoother.mean_total, -smoother.total_reach), smoother.total_reach);
    const float expected = total == 0 ? 0 : total - by_chance;
    auto row = Eigen::ArrayXf::Map(means.row(i).data(), mapped(means).cols());
    row = row.max(0.05F * mapped(floors).row(0).transpose().array().abs());
    row *= expected / (row.sum() + 1e-30F);
  }
  return means;
}

// Under a gamma prior of mean λ and shape θ, a count x gives  λ + (x − λ) · λ / (θ + λ).
Matrix posterior_means(Matrix means, const Matrix& counts, const Matrix& shapes, bool keeps_totals) {
  for (std::size_t i = 0; i < means.rows(); ++i) {
    auto row = Eigen::ArrayXf::Map(means.row(i).data(), mapped(means).cols());
    const float total = row.sum();
    const auto own = mapped(counts).row(static_cast<Eigen::Index>(i)).transpose().array();
    row += (own - row) * (row / (row + mapped(shapes).row(0).transpose().array())).max(least_own_weight);
    if (keeps_totals) row *= total / (row.sum() + 1e-30F);
  }
  return means;
}

// var x = λ + λ² / θ. A gene of few molecules leans to θ = 5.
void fit_shapes(Smoother& smoother, const Matrix& counts, const Matrix& features) {
  const Matrix means = prior_means(smoother, features, counts);
  Eigen::ArrayXf excess = Eigen::ArrayXf::Constant(mapped(means).cols(), 10);
  Eigen::ArrayXf squares = 5 * excess;
  for (Eigen::Index i = 0; i < mapped(means).rows(); ++i) {
    const auto mean = mapped(means).row(i).transpose().array();
    const auto own = mapped(counts).row(i).transpose().array();
    excess += (own - mean).square() - own;
    squares += mean.square();
  }
  smoother.shapes = matrix_of((squares / excess.max(squares / 100)).matrix().transpose());
}

/// Totals differ in truth only as far as they vary more than independent genes would make them.
void fit_totals(Smoother& smoother, const Matrix& counts) {
  const Eigen::ArrayXf totals = mapped(counts).rowwise().sum();
  smoother.mean_total = totals.mean();
  const Eigen::RowVectorXf mean =
      Eigen::VectorXf::Constant(totals.size(), 1 / static_cast<float>(totals.size())).transpose() *
      mapped(counts);
  Eigen::ArrayXf squares = Eigen::ArrayXf::Zero(mean.size());
  for (Eigen::Index i = 0; i < totals.size(); ++i)
    squares += (mapped(counts).row(i) - mean).array().square().transpose();
  // A marker's variance is no chance, so a gene counts for at most μ + μ².
  const float by_chance = (squares / static_cast<float>(totals.size()))
                              .min((mean.array() * (1 + mean.array())).transpose())
                              .sum();
  smoother.total_pull = std::min(by_chance / ((totals - totals.mean()).square().mean() + 1e-9F), 1.0F);
  smoother.total_reach = 3 * std::sqrt(by_chance);
}

/// The factor on the shapes under which three quarters of the molecules best predict the rest.
float factor_on_shapes(Smoother smoother, const Matrix& counts, const Encoder& encode, Key key,
                       const Context& context) {
  const auto [held, rest] = split_molecules(counts, 0, key.at(0));
  const Matrix features = encode(rest);
  fit_weights(smoother, Rows(rest.values(), rest.cols()), encode, key.at(1), context);
  fit_shapes(smoother, rest, features);
  const Matrix means = prior_means(smoother, features, rest);
  std::pair best{-HUGE_VAL, 1.0F};
  for (const float factor : {0.25F, 0.5F, 1.0F, 2.0F, 4.0F}) {
    const Matrix expected = posterior_means(means, rest, matrix_of(factor * mapped(smoother.shapes)), true);
    const double likelihood = std::transform_reduce(
        held.values().begin(), held.values().end(), expected.values().begin(), 0.0, std::plus(),
        [](float x, float mean) { return x > 0 ? x * std::log(mean + 1e-4F) : 0; });
    best = std::max(best, {likelihood, factor});
  }
  return best.second;
}

}  // namespace

Smoother fit_smoother(const Rows& cells, const Encoder& encode, bool keeps_totals, std::uint64_t seed,
                      const Context& context) {
  const Key key(seed, Purpose::split);
  Matrix features;
  for_each_chunk(cells.count(), cells.width() / 4 + 1, "", context.silent(),
                 [&](std::size_t first, std::size_t count) {
                   const Matrix some = encode(read_in_parallel(cells, first, count));
                   if (first == 0) features = Matrix(cells.count(), some.cols());
                   place(some, features, first, 0);
                 });
  Smoother smoother;
  fit_clusters_of_cells(smoother, features, seed);
  fit_weights(smoother, cells, encode, key.at(0), context);
  const Matrix counts = sample_of(cells, most_dense_counts / cells.width(), seed).to_matrix();
  fit_shapes(smoother, counts, encode(counts));
  smoother.shapes = matrix_of(factor_on_shapes(smoother, counts, encode, key.at(1), context.silent()) *
                              mapped(smoother.shapes));
  if (!keeps_totals) fit_totals(smoother, counts);
  return smoother;
}

Matrix expected_counts(const Smoother& smoother, const Matrix& features, const Matrix& counts) {
  return posterior_means(prior_means(smoother, features, counts), counts, smoother.shapes,
                         smoother.total_reach == 0);
}

}  // namespace cda
