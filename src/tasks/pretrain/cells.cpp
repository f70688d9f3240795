#include "tasks/pretrain/cells.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "cda/features.h"
#include "core/eigen.h"
#include "core/factorisations.h"
#include "data/sampling.h"
#include "modality/counts/batches.h"
#include "modality/counts/smoother.h"
#include "model/transforms/gene_coding.h"
#include "tasks/stack.h"

namespace cda {
namespace {

constexpr std::size_t most_batches = 2000;
constexpr std::size_t cells_for_smoother = 8000;
constexpr std::size_t widest_smoothed = 100'000;

auto tensor_in(Autoencoder& layer, std::size_t index) {
  const Tensor& tensor = layer.network.tensors[index];
  return RowMajor::Map(&layer.members[0][tensor.offset], static_cast<Eigen::Index>(tensor.rows),
                       static_cast<Eigen::Index>(tensor.cols));
}

/// Training leaves the code free up to a linear map. This picks the one under which its distances are those
/// of the decoder's log counts, with each gene weighted by what it tells. The code is then centred, and its
/// axes are principal components, whose variances are evened a little. The network as a whole stays the same.
void orient_code(Autoencoder& layer, const GeneCoding& coding, const Matrix& codes) {
  auto encoder = tensor_in(layer, 0);
  auto bias = tensor_in(layer, 1);
  auto decoder = tensor_in(layer, 2);
  const Eigen::VectorXd means =
      (coding.typical_total * mapped(coding.shares).row(0)(coding.genes)).transpose().cast<double>();
  const Eigen::VectorXd weights = means.array() / (1 + means.array());
  const Eigen::MatrixXd loadings =
      decoder.cast<double>().colwise() - decoder.cast<double>() * weights / weights.sum();
  Eigen::MatrixXd metric = loadings * weights.asDiagonal() * loadings.transpose();
  metric.diagonal().array() += 1e-6 * metric.diagonal().mean() + 1e-12;
  const Spectrum roots(metric);
  const Eigen::RowVectorXf mean = mapped(codes).colwise().mean();
  const Eigen::MatrixXd points = (mapped(codes).rowwise() - mean).cast<double>() * roots.power(0.5);
  const Spectrum components(points.transpose() * points);
  const Eigen::MatrixXd axes = components.vectors.rowwise().reverse();
  const Eigen::VectorXd spreads =
      (components.values.reverse().array() / components.values.maxCoeff()).max(1e-9).pow(0.1);
  const RowMajor forth = (roots.power(0.5) * axes * spreads.cwiseInverse().asDiagonal()).cast<float>();
  const RowMajor back = (spreads.asDiagonal() * axes.transpose() * roots.power(-0.5)).cast<float>();
  tensor_in(layer, 3) += mean * decoder;
  decoder = back * decoder;
  encoder = forth.transpose() * encoder;
  bias = (bias - mean) * forth;
}

}  // namespace

void require_correctable(const Rows& rows) {
  if (rows.cells() == nullptr ||
      rows.cells()->batches.classes.size() <= std::min(most_batches, rows.count() / 2 + 1))
    return;
  throw InputError(fmt::format(
      "the column '{}' of {} has {} values, too many to be batches. Name the column of samples or runs.",
      rows.cells()->batch_key, rows.name(), rows.cells()->batches.classes.size()));
}

void finish_counts(Model& model, const TrainingJob& job, const Rows& given, const Context& context) {
  Autoencoder& layer = model.layers[0];
  const Config& config = layer.config;
  const Rows& rows = job.data.rows;
  const auto* coding = find_transform<GeneCoding>(layer.transforms);
  if (coding != nullptr && model.layers.size() * config.units.size() * config.depth * config.members == 1) {
    const Matrix codes =
        Stack(model.layers, context)
            .encode(sample_of(rows, 5000, config.seed), feature_range(model), context.silent());
    orient_code(layer, *coding, codes);
  }
  if (coding != nullptr) model.schema.gene_shares = coding->shares;
  if (!job.fits_detector) return;
  const bool has_long_rows = coding != nullptr || (config.loss == Loss::multinomial && config.size_factors);
  if (has_long_rows && !job.targets && rows.width() <= widest_smoothed) {
    const Predictor network(layer, context);
    model.smoother = fit_smoother(
        sample_of(rows, cells_for_smoother, config.seed),
        [&](const Matrix& counts) { return network.encode(network.inputs_of(counts).values); },
        coding == nullptr, config.seed, context);
  }
  if (given.cells() == nullptr) return;
  model.schema.batch_key = given.cells()->batch_key;
  model.schema.counts_layer = given.cells()->counts_layer;
  if (model.schema.batch_key.empty()) return;
  const Matrix features = Stack(model.layers, context).encode(rows, feature_range(model), context);
  model.correction = fit_correction(features, batches_of(given), config.seed, context);
}

}  // namespace cda
