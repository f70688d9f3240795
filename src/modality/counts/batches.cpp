#include "modality/counts/batches.h"

#include <fmt/format.h>

#include <cmath>

#include "core/eigen.h"
#include "core/k_means.h"
#include "data/sampling.h"

namespace cda {
namespace {

constexpr int correction_rounds = 10;
constexpr int rounds_with_priors = 3;  // Later, a prior would only drag one batch's own kinds onto others.
constexpr float least_coverage = 0.5F;
constexpr std::size_t cells_for_clusters = 20'000;

RowMajor directions_of(const RowMajor& points) {
  const Eigen::VectorXf lengths = points.rowwise().norm().array() + 1e-12F;
  return points.array().colwise() / lengths.array();
}

RowMajor centred_rows(const Matrix& features, const CellBatch& batch, const Matrix& mean) {
  return mapped(features)(batch.rows, Eigen::all).rowwise() - mapped(mean).row(0);
}

// r ∝ π exp(cos(z, centre) / 0.05)
RowMajor logits_of(const RowMajor& points, const RowMajor& centres) {
  return 20 * directions_of(points) * centres.transpose();
}

/// One batch's cells on their way to the anchors.
struct MovingBatch {
  MovingBatch(RowMajor centred, Eigen::Index clusters)
      : points(std::move(centred)), corrected(points), prior(Eigen::RowVectorXf::Zero(clusters)) {}

  void assign(const RowMajor& centres) {
    memberships = memberships_from(logits_of(corrected, centres).rowwise() + prior);
    observed = memberships.colwise().sum().transpose();
  }

  // (E + 1) / (O + 1), for a cluster that has O of the batch's cells where E are its due.
  Eigen::ArrayXf shortfalls(const Eigen::RowVectorXf& shares) const {
    return (static_cast<float>(points.rows()) * shares.transpose().array() + 1) / (observed + 1);
  }

  // π = shortfall². O follows π, so only a third of the way is gone at a time.
  void update_prior(const Eigen::RowVectorXf& shares) {
    prior += (2 * shortfalls(shares).log().matrix().transpose() - prior) / 3;
  }

  // δ = Σ r (z − anchor) / (O + 1), which keeps a few strays in a cluster from moving far;   z ← z − r δ.
  // Where the batch has more or less than its due, δ may be a difference of kinds, so it gives way to the
  // mean δ of the clusters around, by 1 − min(shortfall, 1 / shortfall)⁶.
  void move_to(const RowMajor& anchors, const RowMajor& centres, const Eigen::RowVectorXf& shares) {
    const RowMajor offsets = memberships.transpose() * points - observed.matrix().asDiagonal() * anchors;
    const RowMajor own = offsets.array().colwise() / (observed + 1);
    const Eigen::ArrayXf balance = (-3 * shortfalls(shares).log().abs()).exp();
    const RowMajor nearness = centres * centres.transpose();
    const RowMajor around = memberships_from((1.5F * nearness).rowwise() +
                                             (observed * balance + 1e-9F).log().matrix().transpose()) *
                            own;
    shifts = around + balance.square().matrix().asDiagonal() * (own - around);
    corrected = points - memberships * shifts;
  }

  RowMajor points;
  RowMajor corrected;
  Eigen::RowVectorXf prior;
  RowMajor memberships;
  Eigen::ArrayXf observed;
  RowMajor shifts;
};

/// The intercept of a ridge regression on the batches, within each cluster.
RowMajor anchors_of(const std::vector<MovingBatch>& batches) {
  RowMajor sums = RowMajor::Zero(batches[0].prior.size(), batches[0].points.cols());
  Eigen::ArrayXf weights = Eigen::ArrayXf::Constant(sums.rows(), 1e-12F);
  for (const MovingBatch& batch : batches) {
    const Eigen::ArrayXf factors = (batch.observed + 1).inverse();
    sums += factors.matrix().asDiagonal() * (batch.memberships.transpose() * batch.points);
    weights += factors * batch.observed;
  }
  return sums.array().colwise() / weights;
}

void recluster(std::vector<MovingBatch>& batches, RowMajor& centres, Eigen::RowVectorXf& shares,
               bool has_priors) {
  RowMajor sums = RowMajor::Zero(centres.rows(), centres.cols());
  Eigen::ArrayXf sizes = Eigen::ArrayXf::Zero(centres.rows());
  for (MovingBatch& batch : batches) {
    batch.assign(centres);
    if (has_priors) {
      batch.update_prior(shares);
    } else {
      batch.prior.setZero();
    }
    sums += batch.memberships.transpose() * directions_of(batch.corrected);
    sizes += batch.observed;
  }
  centres = directions_of(sums);
  shares = sizes.matrix().transpose() / sizes.sum();
}

/// A cell's clusters depend on its correction, so the two are found in turn.
RowMajor corrected_as_known(const BatchCorrection& correction, Eigen::Index batch, const RowMajor& points) {
  const RowMajor centres = mapped(correction.centres);
  const RowMajor shifts = mapped(correction.shifts).middleRows(batch * centres.rows(), centres.rows());
  RowMajor corrected = points.rowwise() - mapped(correction.shares).row(0) * shifts;
  for (int round = 0; round < 4; ++round)
    corrected = points - memberships_from(logits_of(corrected, centres)) * shifts;
  return corrected;
}

/// A batch that covers few of the clusters stays, since nothing tells its effect from its kinds.
RowMajor corrected_as_new(const BatchCorrection& correction, const std::string& name, RowMajor points,
                          const Context& context) {
  const RowMajor centres = mapped(correction.centres);
  const Eigen::RowVectorXf shares = mapped(correction.shares).row(0);
  MovingBatch batch(std::move(points), centres.rows());
  for (int round = 0; round < correction_rounds; ++round) {
    batch.assign(centres);
    // Cells that are near no cluster are of a kind that training lacked, and stay.
    const Eigen::ArrayXf nearest =
        (directions_of(batch.corrected) * centres.transpose()).rowwise().maxCoeff();
    batch.memberships.array().colwise() *= (1 + (20 * (0.5F - nearest)).exp()).inverse();
    batch.observed = batch.memberships.colwise().sum().transpose();
    batch.move_to(mapped(correction.anchors), centres, shares);
  }
  const float coverage =
      (batch.observed / (batch.observed.sum() + 1e-9F)).min(shares.transpose().array()).sum();
  if (coverage >= least_coverage) return batch.corrected;
  context.warn(fmt::format(
      "the new batch '{}' has too few kinds of cells to tell its effect from theirs, so it is not corrected.",
      name));
  return batch.points;
}

}  // namespace

std::vector<CellBatch> batches_of(const Rows& rows) {
  const bool has_batches = rows.cells() != nullptr && !rows.cells()->batch_key.empty();
  if (has_batches) rows.cells()->batches.validate();
  std::vector<CellBatch> batches{{has_batches ? "(no batch)" : ""}};
  for (std::size_t k = 0; has_batches && k < rows.cells()->batches.classes.size(); ++k)
    batches.push_back({rows.cells()->batches.classes[k]});
  for (std::size_t i = 0; i < rows.count(); ++i)
    batches[has_batches ? rows.cells()->batches.codes[rows.source_row(i)] + 1 : 0].rows.push_back(i);
  std::erase_if(batches, [](const CellBatch& batch) { return batch.rows.empty(); });
  return batches;
}

BatchCorrection fit_correction(const Matrix& features, const std::vector<CellBatch>& batches,
                               std::uint64_t seed, const Context& context) {
  BatchCorrection correction{.mean = matrix_of(mapped(features).colwise().mean())};
  const Key key(seed, Purpose::split);
  const CellBatch some{"", random_indices(key, features.rows(), cells_for_clusters)};
  const Matrix directions = matrix_of(directions_of(centred_rows(features, some, correction.mean)));
  const std::size_t wanted = std::clamp<std::size_t>(features.rows() / 30, 1, 100);
  RowMajor centres = directions_of(mapped(centres_of(directions, k_means(directions, wanted, seed))));
  Eigen::RowVectorXf shares =
      Eigen::RowVectorXf::Constant(centres.rows(), 1 / static_cast<float>(centres.rows()));
  std::vector<MovingBatch> moving;
  for (const CellBatch& batch : batches) {
    const std::size_t count = std::max(batch.rows.size() * cells_for_clusters / features.rows(),
                                       cells_for_clusters / batches.size());
    CellBatch part{"", random_indices(key.at(moving.size()), batch.rows.size(), count)};
    for (std::size_t& row : part.rows) row = batch.rows[row];
    moving.emplace_back(centred_rows(features, part, correction.mean), centres.rows());
  }
  RowMajor anchors;
  for (int round = 0; round < correction_rounds; ++round) {
    for (int step = 0; step < 4; ++step) recluster(moving, centres, shares, round < rounds_with_priors);
    anchors = anchors_of(moving);
    for (MovingBatch& batch : moving) batch.move_to(anchors, centres, shares);
    context.poll();
  }
  correction.centres = matrix_of(centres);
  correction.anchors = matrix_of(anchors);
  correction.shares = matrix_of(shares);
  correction.shifts = Matrix(batches.size() * centres.rows(), features.cols());
  for (std::size_t b = 0; b < batches.size(); ++b) {
    correction.batches.push_back(batches[b].name);
    place(matrix_of(moving[b].shifts), correction.shifts, b * centres.rows(), 0);
    if (moving[b].points.rows() == std::ssize(batches[b].rows)) continue;
    // The shifts of a batch that was sampled are found again from all its cells.
    MovingBatch whole(centred_rows(features, batches[b], correction.mean), centres.rows());
    whole.corrected = corrected_as_known(correction, static_cast<Eigen::Index>(b), whole.points);
    for (int round = 0; round < 3; ++round) {
      whole.assign(centres);
      whole.move_to(anchors, centres, shares);
    }
    place(matrix_of(whole.shifts), correction.shifts, b * centres.rows(), 0);
    context.poll();
  }
  return correction;
}

void correct(const BatchCorrection& correction, const std::vector<CellBatch>& batches, Matrix& features,
             const Context& context) {
  const std::vector<std::string>& known = correction.batches;
  for (const CellBatch& batch : batches) {
    const auto index = std::ranges::find(known, batch.name) - known.begin();
    const RowMajor points = centred_rows(features, batch, correction.mean);
    const Matrix corrected =
        matrix_of((index < std::ssize(known) ? corrected_as_known(correction, index, points)
                                             : corrected_as_new(correction, batch.name, points, context))
                      .rowwise() +
                  mapped(correction.mean).row(0));
    for (std::size_t k = 0; k < batch.rows.size(); ++k)
      std::ranges::copy(corrected.row(k), features.row(batch.rows[k]).begin());
    context.poll();
  }
}

}  // namespace cda
