#include "cda/tasks.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "cda/error.h"
#include "core/memory.h"
#include "core/product.h"
#include "prepare/outline.h"
#include "prepare/preparation.h"
#include "tasks/block_network.h"
#include "tasks/by_chunks.h"
#include "tasks/impute_columns.h"
#include "tasks/pixel_range.h"

namespace cda {
namespace {

constexpr std::size_t most_values = 1'000'000'000;
constexpr std::size_t most_steps = 100'000;

void require_sampling(const Layer& layer, std::size_t count, const SampleOptions& options) {
  if (layer.is_paired) {
    throw InputError(
        "the model learnt from pairs of noisy and clean rows, so it cannot make the noise that a chain "
        "needs. "
        "Sample from a model trained on the clean rows alone.");
  }
  if (layer.outline.mean.empty() && layer.preparation.codings.empty())
    throw InputError("a model of counts has no chain to sample by. `denoise` gives a row's expected counts.");
  if (const std::size_t most = most_values / layer.preparation.width; count < 1 || count > most)
    throw InputError(fmt::format("cannot draw {} samples. Ask for 1 to {}.", count, most));
  if (options.steps > most_steps)
    throw InputError(
        fmt::format("a chain cannot have {} steps. Ask for at most {}.", options.steps, most_steps));
  // A table's cells go on to be text, or a data frame.
  const std::size_t bytes_for_a_value = layer.preparation.codings.empty() ? sizeof(float) : 32;
  require_memory(static_cast<double>(count * layer.preparation.width * bytes_for_a_value),
                 fmt::format("drawing {} samples", count), "Ask for fewer at a time, with different seeds.");
}

/// A denoiser shrinks centred rows, so that a chain would fade to the mean row without this.
void keep_lengths(const Matrix& inputs, Matrix& outputs) {
  for (std::size_t i = 0; i < inputs.rows(); ++i) {
    const auto factor = static_cast<float>(length_of(inputs.row(i)) / length_of(outputs.row(i)));
    // A row that wakes no unit has no direction, and stays where it is.
    for (std::size_t j = 0; j < inputs.cols(); ++j)
      outputs(i, j) = std::isfinite(factor) ? factor * outputs(i, j) : inputs(i, j);
  }
}

/// A table's chain starts from gaps alone. Each further step hides cells as training did, and draws them
/// anew.
Matrix table_chains(const Model& model, std::size_t first, std::size_t count, const SampleOptions& options,
                    const Context& context) {
  const Layer& layer = model.layers.front();
  const auto level = static_cast<float>(std::min(layer.config.noise.front(), 0.5));
  Matrix rows(count, layer.preparation.width, NAN);
  for (std::size_t step = 0; step <= options.steps; ++step) {
    for (std::size_t i = 0; i < count; ++i) {
      const Key key = Key(options.seed, Purpose::noise).at(step).at(first + i);
      for (std::size_t j = 0; j < rows.cols(); ++j) {
        if (key.uniform(j) < level) rows(i, j) = NAN;
      }
    }
    ColumnImputer(model, {.draw = step, .seed = options.seed}, context).fill(rows, first);
    context.poll();
  }
  return rows;
}

}  // namespace

Matrix sample(const Model& model, std::size_t count, const SampleOptions& options, const Context& context) {
  const Layer& layer = model.layers.front();
  require_sampling(layer, count, options);
  if (!layer.preparation.codings.empty()) {
    return by_chunks(count, layer, 1, "sampling", context, [&](std::size_t first, std::size_t chunk) {
      return table_chains(model, first, chunk, options, context);
    });
  }
  const BlockNetwork network(layer, context);
  const auto chains = [&](std::size_t first, std::size_t chunk) {
    Matrix rows = draw_from(layer.outline, Key(options.seed, Purpose::sampling), first, chunk);
    for (std::size_t step = 0; step < options.steps; ++step) {
      // The noise falls from the training levels to none.
      const double strength = static_cast<double>(options.steps - 1 - step) /
                              static_cast<double>(std::max<std::size_t>(options.steps - 1, 1));
      Prepared prepared = prepare(layer.preparation, Rows(std::move(rows), "the samples"), 0, chunk);
      Matrix outputs = network.reconstruct(prepared.inputs, {strength, options.seed, step, first});
      if (!layer.preparation.mean.empty()) keep_lengths(prepared.inputs, outputs);
      rows = restore(layer.preparation, {std::move(outputs), std::move(prepared.contrasts)});
      clip_to(layer.outline, rows);
      context.report({"sampling", first + chunk * step / options.steps, count});
    }
    return rows;
  };
  return by_chunks(count, layer, model.schema.divisor(), "sampling", context, chains);
}

std::optional<ImageFormat> sample_format(const Model& model) {
  if (!model.schema.image) return std::nullopt;
  return ImageFormat{*model.schema.image, pixel_range(model).times(model.schema.divisor())};
}

std::optional<ImageShape> sample_shape(const Model& model) {
  return model.schema.is_flat ? std::nullopt : model.schema.image;
}

}  // namespace cda
