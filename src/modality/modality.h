#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cda/tasks.h"
#include "model/autoencoder.h"
#include "model/config.h"
#include "model/transform.h"

namespace cda {

/// How much of the training noise a pass has, and which draws of it.
struct Jitter {
  double strength = 0;  ///< 1 is the training noise. 0 is its mean: (1 − ν) x under masking.
  std::uint64_t seed = 0;
  std::uint64_t step = 0;
  std::size_t first_row = 0;
};

/// A trained autoencoder, run forward. tasks/ answers with a Predictor.
class Reconstructor {
 public:
  explicit Reconstructor(const Autoencoder& trained) : autoencoder(trained) {}
  virtual ~Reconstructor() = default;

  /// The likelihoods' means for the network's inputs. With a jitter, each block gets its input at the level
  /// that it learnt at, as in training.
  virtual Matrix means(const Matrix& inputs, const std::optional<Jitter>& jitter) const = 0;

  /// One member's last layer, before any likelihood.
  virtual Matrix outputs(std::size_t member, const Matrix& inputs) const = 0;

  /// The first member's features, and the likelihoods' means from those.
  virtual Matrix encode(const Matrix& inputs) const = 0;
  virtual Matrix decode(const Matrix& features) const = 0;

  Batch inputs_of(const Matrix& rows, Batch batch = {}) const {
    return transformed(autoencoder.transforms, Rows(rows.values(), rows.cols()), 0, rows.rows(),
                       std::move(batch));
  }

  /// The one way from rows through the network and back to rows.
  Matrix reconstruct(Batch inputs, const std::optional<Jitter>& jitter = {}) const {
    inputs.values = means(inputs.values, jitter);
    return restored(autoencoder.transforms, std::move(inputs));
  }

  const Autoencoder& autoencoder;
};

/// Rows `first` … of all that a call works on, on the model's scale.
struct Chunk {
  const Model& model;
  const Reconstructor& network;  ///< Of the first layer.
  std::size_t first;
};

/// All that depends on the kind of data. This class is dense rows of numbers, and the others say how they
/// differ.
class Modality {
 public:
  virtual ~Modality() = default;

  /// Whether each column means something of its own, as a table's or a gene's does, unlike a pixel.
  virtual bool has_named_columns() const { return false; }

  /// Throws InputError, with row and column, for a value that the loss cannot take.
  virtual void require_suitable(const Rows& rows) const;

  /// Fills in the options that only this kind has.
  virtual void add_defaults(const Options& /*options*/, const DataSummary& /*data*/,
                            Config& /*config*/) const {}

  /// Fits the transforms that the autoencoder's config asks for.
  virtual void fit(Autoencoder& autoencoder, const Rows& rows, const Context& context) const;

  /// What samples and fills start from. It may be empty.
  virtual Prior fit_prior(const Autoencoder& autoencoder, const Rows& rows) const;

  /// The `clean` rows as the loss takes them, for `noisy` ones that gave the network's `inputs`.
  virtual Rows targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& noisy,
                       const Rows& inputs, const Context& context) const;

  /// The model's own kind of noise on some of `all` rows.
  virtual Matrix corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                         double level) const;

  /// Rows from their features.
  virtual Matrix decode(const Chunk& chunk, const Matrix& features) const {
    return restored(chunk.network.autoencoder.transforms, {chunk.network.decode(features)});
  }

  /// The network's plain view of the rows.
  virtual Matrix reconstruct(const Chunk& chunk, Matrix rows) const {
    return chunk.network.reconstruct(chunk.network.inputs_of(rows));
  }

  /// `sigma` is that of the rows' Gaussian noise, if it is known.
  virtual Matrix denoise(const Chunk& chunk, Matrix rows, std::optional<float> sigma) const;

  /// Replaces each NaN by its best estimate, or with a key by a draw.
  virtual void fill(const Chunk& chunk, Matrix& rows, std::optional<Key> key) const;

  /// Replaces `rows` by new ones. Only a table keeps the cells that are not NaN.
  virtual Matrix sample(const Chunk& chunk, Matrix rows, const SampleOptions& options,
                        const Context& context) const;

  /// How far each cell of `rows` lies from the network's `means`. If `is_fenced`, no wild value counts in
  /// full.
  virtual Matrix errors(const Autoencoder& autoencoder, const Matrix& rows, Batch means,
                        bool is_fenced) const;
};

/// The one that trains with this loss.
const Modality& modality_of(Loss loss);

/// The same, or that of images where the model's rows are those.
const Modality& modality_of(const Model& model);

const Modality& image_modality();
const Modality& table_modality();
const Modality& by_column_modality();
const Modality& counts_modality();
const Modality& cells_modality();

}  // namespace cda
