#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/matrix.h"
#include "cda/network.h"
#include "cda/options.h"
#include "cda/schema.h"

namespace cda {

class Transform;

/// The fitted steps from a row to a network's input, in order.
using Transforms = std::vector<std::shared_ptr<const Transform>>;

/// A coarse summary of the training rows, on the model's scale, from which sampling starts: a mixture of K
/// Gaussians along r principal axes.   x = mean + (centre_k + factor_k n)ᵀ axes,   k ~ shares,   n ~ N(0, I)
struct Prior {
  Matrix mean;     ///< 1 × width.
  Matrix axes;     ///< r × width.
  Matrix shares;   ///< 1 × K.
  Matrix centres;  ///< K × r.
  Matrix factors;  ///< K r × r: the lower Cholesky factor of each covariance.
  Matrix lowest;   ///< 1 × width: each column's least value, after top-coding.
  Matrix highest;  ///< 1 × width.
};

struct Epoch {
  std::size_t stage = 1;  ///< Counted from 1.
  double loss = 0;        ///< The mean over rows of the training loss.
  std::optional<double> validation_loss;
  std::optional<double> validation_error;  ///< The probe's, as a fraction.
};

struct History {
  /// With early stopping this is the validated run, with the epochs that were dropped and without the
  /// retraining.
  std::vector<Epoch> epochs;
  std::size_t earlier_epochs = 0;        ///< Of those, the ones of the model that training went on from.
  std::vector<std::size_t> kept_epochs;  ///< Of each stage, by early stopping. Empty without it.
  std::uint64_t steps = 0;   ///< That the weights have had. Further training counts on, for fresh noise.
  std::uint64_t passes = 0;  ///< The same in epochs, for a fresh order of rows.
};

/// One composite autoencoder. Blocks of units lie in order, noisiest first.
struct Autoencoder {
  Config config;
  std::size_t width = 0;  ///< Of a row, before the transforms.
  Transforms transforms;
  Network network;
  std::vector<Parameters> members;  ///< Their predictions are averaged, and the first gives the features.
  float pepper = 0;                 ///< The low value of salt-and-pepper noise, as the network sees it.
  float salt = 1;
  History history;
  /// 1 × units: the standard deviation of W x + b. Only for thresholded units with a layer above them.
  Matrix response_spread;
  Prior prior;             ///< Of the first layer only.
  bool is_paired = false;  ///< It learnt from noisy rows with clean targets.

  /// A copy of the first member's tensor of this name, such as "encoder".
  Matrix tensor(std::string_view name) const;
};

/// The noise level that each block last learnt at. A cascade that stopped early leaves blocks at a higher
/// level than their own.
std::vector<double> trained_levels(const Autoencoder& layer);

/// Where a table's usual rows lie, in its standardised numbers x. It has no single row.
struct Bulk {
  Matrix whitening;  ///< The points are x · whitening, or x where it is empty.
  Matrix centres;    ///< Of clusters of points.
  Matrix shares;     ///< 1 × clusters.
};

/// What anomaly scores are made with, and measured against.
struct Detector {
  std::optional<Autoencoder> layer;  ///< A network of its own. Without one, the model's first layer serves.
  /// The usual errors at each noise level, by which a row's are divided. Under the conditional loss, the
  /// median and the power of each of the score's two terms.
  Matrix scales;
  Matrix scores;            ///< 1 × rows, sorted: of the rows that p-values compare with.
  bool held_out = false;    ///< Whether the network never learnt from those rows.
  std::vector<Bulk> bulks;  ///< Under the conditional loss, that of each member's rows. There may be none.
};

/// Gaps that another column explains, as "no garage" explains a gap in the garage's year.
struct StructuralGap {
  std::size_t column = 0;  ///< Wherever this one has `value`, there is a gap.
  float value = 0;
};

/// How far a column's predictions follow the network, and a Gaussian model of the rows:
///   p ∝ marginal · (network / marginal)^network · (Gaussian / marginal)^gaussian
/// Both are 0 where nothing predicts the column.
struct Trust {
  float network = 1;
  float gaussian = 0;
  float doubt = 0;  ///< The standard error of a factor on both.
};

/// How well a table's column is predicted from the others, in rows that the predicting member never saw.
struct ColumnFit {
  std::size_t known = 0;  ///< About how many of the training rows have a value.
  std::size_t cells = 0;  ///< That were measured. Without any, the errors are 0.
  float error = 0;        ///< Of their fills: the root mean square, or the share of wrong categories.
  float baseline = 0;     ///< The same for the column's mean, or its commonest category.
  Trust trust;
  std::size_t gaussian_width = 0;  ///< How many of the Gaussian's variables are this column's.
  std::optional<StructuralGap> structural;
};

/// Moves each batch of cells, within soft clusters of the features, to where all batches lie together.
struct BatchCorrection {
  std::vector<std::string> batches;
  Matrix mean;     ///< 1 × features. The rest is of features less this.
  Matrix centres;  ///< K × features: each cluster's direction.
  Matrix anchors;  ///< K × features: where its cells belong.
  Matrix shares;   ///< 1 × K.
  Matrix shifts;   ///< K for each batch × features: how far its cells lie from the anchors.
};

/// Gives every gene's expected count from a cell's features, and from its own count.
struct Smoother {
  Matrix mean;     ///< 1 × features.
  Matrix axes;     ///< Features × d: from there to points.
  Matrix centres;  ///< K × d: of soft clusters of points.
  Matrix weights;  ///< (d + K + 1) × genes: from a point, its memberships and 1 to shares of the total.
  Matrix shapes;   ///< 1 × genes: of the gamma distribution of true counts around those.
  float mean_total = 0;
  float total_pull = 0;   ///< The share of a total's distance from the mean that is put down to chance,
  float total_reach = 0;  ///< up to this distance.
};

/// A trained model. It is a plain value: any number of threads can use one at once.
struct Model {
  std::vector<Autoencoder> layers;  ///< A stack: each learns from the one before.
  Schema schema;
  Matrix examples;  ///< A few training rows as they were given, for the report.
  std::optional<Detector> detector;
  std::vector<ColumnFit> column_fits;  ///< For each column under the conditional loss, or empty.
  std::vector<Matrix>
      gaussians;  ///< With those, each member's precision matrix over its mean. There may be none.
  std::optional<BatchCorrection> correction;
  std::optional<Smoother> smoother;

  std::size_t input_width() const { return schema.width; }
};

/// The bytes of a model file, in the safetensors format.
std::string serialize(const Model& model);
/// Throws InputError, which calls the bytes `name`, if they are not a whole model.
Model deserialize_model(std::string_view bytes, std::string_view name = "the model");

/// Replaces `path` in one move, so that a failure leaves an earlier file as it was.
void save(const Model& model, const std::filesystem::path& path);
Model load_model(const std::filesystem::path& path);

}  // namespace cda
