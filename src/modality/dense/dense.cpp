// Rows of numbers, which the other modalities fall back on.

#include <algorithm>
#include <cmath>
#include <optional>

#include "cda/error.h"
#include "core/product.h"
#include "data/checks.h"
#include "io/gather.h"
#include "modality/dense/prior.h"
#include "modality/modality.h"
#include "model/transforms/scaling.h"

namespace cda {
namespace {

/// A denoiser shrinks centred rows, so that a chain would fade to the mean row without this.
void keep_lengths(const Matrix& inputs, Matrix& outputs) {
  for (std::size_t i = 0; i < inputs.rows(); ++i) {
    const auto factor = static_cast<float>(length_of(inputs.row(i)) / length_of(outputs.row(i)));
    // A row that wakes no unit has no direction, and stays where it is.
    for (std::size_t j = 0; j < inputs.cols(); ++j)
      outputs(i, j) = std::isfinite(factor) ? factor * outputs(i, j) : inputs(i, j);
  }
}

}  // namespace

void Modality::require_suitable(const Rows& rows) const {
  if (!rows.range().has_gaps) return;
  refuse_cell(
      rows, [](float x) { return std::isnan(x); },
      "Only the table preset takes gaps: train with that, fill the gap, or drop the row");
}

// A clean row is divided by the contrast of the noisy one.
Rows Modality::targets(const Autoencoder& autoencoder, const Rows& clean, const Rows& noisy,
                       const Rows& inputs, const Context& context) const {
  if (autoencoder.config.loss == Loss::cross_entropy && (clean.range().min < 0 || clean.range().max > 1)) {
    refuse_cell(
        clean, [](float x) { return x < 0 || x > 1; },
        "The loss cross-entropy needs values in [0, 1]: scale the values, store pixels as bytes (uint8), or "
        "use the squared loss or the auto preset");
  }
  const Transforms& transforms = autoencoder.transforms;
  if (clean.is_copy_of(noisy)) return inputs;
  if (find_transform<EvenContrast>(transforms) == nullptr) return transformed(transforms, clean, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return transformed(transforms, clean, first, count,
                       {.scales = transformed(transforms, noisy, first, count).scales})
        .values;
  };
  return gathered(clean, {clean.name(), "preparing", inputs.width(), chunk}, context);
}

// Swap noise, and masking of named columns, have no way back from the network's inputs, so they hit the
// cells.
Matrix Modality::corrupt(const Chunk& chunk, Matrix rows, const Rows& all, const Noise& noise,
                         double level) const {
  const bool hits_cells =
      noise.kind == Corruption::swap || (has_named_columns() && noise.kind == Corruption::mask);
  Batch batch = hits_cells ? Batch{std::move(rows)} : chunk.network.inputs_of(rows);
  for (std::size_t i = 0; i < batch.values.rows(); ++i)
    cda::corrupt({noise, level, noise.key(0, 0, chunk.first + i), {}, &all}, batch.values.row(i));
  return hits_cells ? std::move(batch.values)
                    : restored(chunk.network.autoencoder.transforms, std::move(batch));
}

Matrix Modality::denoise(const Chunk& chunk, Matrix rows, std::optional<float> /*sigma*/) const {
  return reconstruct(chunk, std::move(rows));
}

// Each chain starts from a draw of the prior. Its noise falls from the training levels to none.
Matrix Modality::sample(const Chunk& chunk, Matrix rows, const SampleOptions& options,
                        const Context& context) const {
  const Autoencoder& autoencoder = chunk.network.autoencoder;
  if (autoencoder.prior.mean.empty())
    throw InputError("a model of counts has no chain to sample by. `denoise` gives a row's expected counts.");
  rows = draw_from(autoencoder.prior, Key(options.seed, Purpose::sampling), chunk.first, rows.rows());
  for (std::size_t step = 0; step < options.steps; ++step) {
    const double strength = static_cast<double>(options.steps - 1 - step) /
                            static_cast<double>(std::max<std::size_t>(options.steps - 1, 1));
    const Batch inputs = chunk.network.inputs_of(rows);
    Matrix outputs = chunk.network.means(inputs.values, Jitter{strength, options.seed, step, chunk.first});
    if (!autoencoder.transforms.empty()) keep_lengths(inputs.values, outputs);
    rows = restored(autoencoder.transforms, {std::move(outputs), inputs.scales});
    clip_to(autoencoder.prior, rows);
    context.poll();
  }
  return rows;
}

// ((z − x) / spread)², in the space of rows, so that what the components leave out counts too.
Matrix Modality::errors(const Autoencoder& autoencoder, const Matrix& rows, Batch means,
                        bool /*is_fenced*/) const {
  const Matrix spread = column_spreads(autoencoder.transforms);
  Matrix z = restored(autoencoder.transforms, std::move(means));
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < rows.cols(); ++j) {
      const float difference = (z(i, j) - rows(i, j)) / (spread.empty() ? 1 : spread(0, j));
      z(i, j) = difference * difference;
    }
  }
  return z;
}

}  // namespace cda
