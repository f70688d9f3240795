#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cda/matrix.h"
#include "cda/options.h"
#include "cda/schema.h"

namespace cda {

/// The weights of one composite autoencoder. Blocks of units lie in order, noisiest first.
template <class T>
struct BasicParameters {
  BasicMatrix<T> encoder;       ///< W: units × inputs.
  BasicMatrix<T> decoder;       ///< units × outputs; empty when tied to the encoder.
  BasicMatrix<T> hidden_bias;   ///< b: 1 × units.
  BasicMatrix<T> visible_bias;  ///< b′: 1 × outputs, or a row for each block if they are independent.

  bool operator==(const BasicParameters&) const = default;
};
using Parameters = BasicParameters<float>;

/// How the network sees a column of a table: a number's standardised value, then one-hot classes, which are a
/// number's bins or the categories. A gap is all zeros.
struct Coding {
  std::size_t classes = 1;
  float mean = 0;
  float spread = 1;
  std::vector<float> lows;   ///< The least value in each bin, after top-coding. Empty for categories.
  std::vector<float> highs;  ///< The greatest.
  bool whole = false;        ///< Every training value was a whole number.

  bool is_number() const { return !lows.empty(); }
  std::size_t width() const { return classes + (is_number() ? 1 : 0); }
};

/// The fitted way from a row to the network's input. An empty matrix is a step that is left out.
///   x̂ = (x − mean) / spread;   z = gain ⊙ (basis x̂);   input = z · contrast_gain / √(mean(z²) + 0.1)
struct Preparation {
  std::size_t width = 0;       ///< Of a row.
  Matrix mean;                 ///< 1 × width.
  Matrix spread;               ///< 1 × width.
  Matrix basis;                ///< components × width, with orthonormal rows.
  Matrix gain;                 ///< 1 × components.
  float contrast_gain = 0;     ///< 0 leaves contrast as it is.
  float typical_contrast = 1;  ///< The training rows' mean divisor, for a way back from features alone.
  float pepper = 0;            ///< The low value of salt-and-pepper noise, as the network sees it.
  float salt = 1;

  /// Tables and counts take one of these in place of the steps above.
  std::vector<Coding> codings;
  float typical_total = 0;    ///< Above 0 for counts, which become log(1 + x).
  bool size_factors = false;  ///< A row of counts is first scaled to the typical total.

  std::size_t output_width() const {
    std::size_t coded = 0;
    for (const Coding& coding : codings) coded += coding.width();
    return coded > 0 ? coded : basis.empty() ? width : basis.rows();
  }
};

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

struct Layer {
  Config config;
  Preparation preparation;
  Parameters parameters;
  /// With early stopping this is the validated run, with the epochs that were dropped and without the
  /// retraining.
  std::vector<Epoch> history;
  std::size_t earlier_epochs = 0;        ///< Of `history`, those of the model that training went on from.
  std::vector<std::size_t> kept_epochs;  ///< Of each stage, by early stopping. Empty without it.
  std::uint64_t steps = 0;   ///< That the weights have had. Further training counts on, for fresh noise.
  std::uint64_t passes = 0;  ///< The same in epochs, for a fresh order of rows.
  /// 1 × units: the standard deviation of W x + b. Only for thresholded units with a layer above them.
  Matrix response_spread;
  Prior outline;           ///< Of the first layer only.
  bool is_paired = false;  ///< It learnt from noisy rows with clean targets.
};

/// The noise level that each block last learnt at. A cascade that stopped early leaves blocks at a higher
/// level than their own.
std::vector<double> trained_levels(const Layer& layer);

/// What anomaly scores are made with, and measured against.
struct Detector {
  std::optional<Layer> layer;  ///< A network of its own. Without one, the model's first layer serves.
  Matrix scales;               ///< The usual errors at each noise level, by which a row's are divided.
  Matrix scores;               ///< 1 × rows, sorted: of the rows that p-values compare with.
  bool held_out = false;       ///< Whether the network never learnt from those rows.
};

/// A trained model. It is a plain value: any number of threads can use one at once.
struct Model {
  std::vector<Layer> layers;
  Schema schema;
  Matrix examples;  ///< A few training rows as they were given, for the report.
  std::optional<Detector> detector;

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
