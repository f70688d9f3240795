// The tasks whose result is rows like the model's own.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>

#include "cda/error.h"
#include "cda/features.h"
#include "core/memory.h"
#include "core/product.h"
#include "data/sampling.h"
#include "data/table/words.h"
#include "io/gather.h"
#include "modality/image/image.h"
#include "model/transforms/cell_coding.h"
#include "tasks/predictor.h"
#include "tasks/table/cell_text.h"
#include "tasks/table/gap_choice.h"

namespace cda {
namespace {

constexpr std::size_t most_sampled_values = 1'000'000'000;
constexpr std::size_t most_chain_steps = 100'000;
constexpr int most_redraws = 50;

/// Stacks the rows that make(chunk, count) gives on the model's scale, times `factor`.
template <class Make>
Matrix by_chunks(const Model& model, std::size_t rows, float factor, std::string_view task,
                 const Context& context, const Make& make) {
  Matrix result = Matrix::unset(rows, model.input_width());
  for_each_chunk(model, rows, task, context, [&](const Chunk& chunk, std::size_t count) {
    std::ranges::transform(make(chunk, count).values(), result.row(chunk.first).data(),
                           [=](float x) { return x * factor; });
  });
  return result;
}

/// The same for change(chunk, its rows), in the order and units that they were given in.
template <class Change>
Matrix changed(const Model& model, const Conformed& input, std::string_view task, const Context& context,
               const Change& change) {
  return input.in_given_order(by_chunks(
      model, input.rows.count(), input.factor, task, context, [&](const Chunk& chunk, std::size_t count) {
        return change(chunk, read_in_parallel(input.rows, chunk.first, count));
      }));
}

void require_sampling(const Model& model, std::size_t count, const SampleOptions& options) {
  if (model.layers.front().is_paired) {
    throw InputError(
        "the model learnt from pairs of noisy and clean rows, so it cannot make the noise that a chain "
        "needs. Sample from a model trained on the clean rows alone.");
  }
  if (const std::size_t most = most_sampled_values / model.input_width(); count < 1 || count > most)
    throw InputError(fmt::format("cannot draw {} samples. Ask for 1 to {}.", count, most));
  if (options.steps > most_chain_steps)
    throw InputError(
        fmt::format("a chain cannot have {} steps. Ask for at most {}.", options.steps, most_chain_steps));
  // A table's cells go on to be text, or a data frame.
  const std::size_t bytes_for_a_value = modality_of(model).has_named_columns() ? 32 : sizeof(float);
  require_memory(static_cast<double>(count * model.input_width() * bytes_for_a_value),
                 fmt::format("drawing {} samples", count), "Ask for fewer at a time, with different seeds.");
}

/// Cells that are gaps in `given`, which has one row for all or one for each, stay so where the training rows
/// never had a value.
Matrix with_structural_gaps(const Model& model, Matrix rows, const Matrix& given) {
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < model.column_fits.size(); ++j) {
      if (std::isnan(given(i % given.rows(), j)) && is_structural_gap(model, rows.row(i), j))
        rows(i, j) = NAN;
    }
  }
  return rows;
}

/// A row that rules one of its given cells out, as "no garage" does a garage's year, is drawn again.
Matrix samples_given(const Chunk& chunk, std::size_t count, const Matrix& given, SampleOptions options,
                     const Context& context) {
  Matrix rows = Matrix::unset(count, given.cols());
  const auto is_consistent = [&](std::size_t i) {
    for (std::size_t j = 0; j < given.cols(); ++j) {
      if (!std::isnan(given(0, j)) && is_structural_gap(chunk.model, rows.row(i), j)) return false;
    }
    return true;
  };
  std::vector<std::size_t> open(count);
  std::iota(open.begin(), open.end(), std::size_t{0});
  for (int round = 0; round < most_redraws && !open.empty(); ++round) {
    Matrix drawn = Matrix::unset(open.size(), given.cols());
    for (std::size_t n = 0; n < open.size(); ++n) std::ranges::copy(given.values(), drawn.row(n).begin());
    drawn = modality_of(chunk.model).sample(chunk, std::move(drawn), options, context);
    for (std::size_t n = 0; n < open.size(); ++n) std::ranges::copy(drawn.row(n), rows.row(open[n]).begin());
    std::erase_if(open, is_consistent);
    options.seed = Key(options.seed, Purpose::sampling).high();
  }
  return with_structural_gaps(chunk.model, std::move(rows), given);
}

void warn_of_pooled_categories(const Model& model, const Context& context) {
  const auto* coding = find_transform<CellCoding>(model.layers.front().transforms);
  for (std::size_t j = 0; coding != nullptr && j < model.schema.columns.size(); ++j) {
    const Column& column = model.schema.columns[j];
    if (const float share = coding->marginals[j].shares.back(); column.folded && share > 0.02)
      context.warn(
          fmt::format("{:.0f}% of the training rows have a category of {} that is too rare to be kept, so "
                      "samples have more of the others.",
                      100 * share, excerpt(column.name)));
  }
}

void require_sigma(const Model& model, const Conformed& input, const DenoiseOptions& options) {
  if (!options.sigma) return;
  if (const auto reason = options.one_pass ? "one pass was asked for" : reason_for_one_pass(model))
    throw InputError(fmt::format("sigma has no use here: {}. Leave it out.", *reason));
  const auto [black, white] = pixel_range(model).times(input.factor);
  if (*options.sigma >= 0 && *options.sigma <= 2 * (white - black)) return;
  throw InputError(fmt::format("sigma is {}, but the pixels of {} go from {} to {}. Give it in their units.",
                               *options.sigma, input.rows.name(), black, white));
}

}  // namespace

Matrix decode(const Model& model, const Rows& features, const Context& context) {
  const Autoencoder& layer = model.layers.front();
  if (features.width() != layer.network.units() && features.width() != feature_range(model).count) {
    throw InputError(fmt::format("{} has {} columns, but the model has {} features. Give what it encoded.",
                                 features.name(), features.width(), feature_range(model).count));
  }
  return by_chunks(model, features.count(), model.schema.divisor(), "decoding", context,
                   [&](const Chunk& chunk, std::size_t count) {
                     const Matrix own = copy_of(
                         columns(read_in_parallel(features, chunk.first, count), 0, layer.network.units()));
                     return modality_of(model).decode(chunk, own);
                   });
}

Matrix reconstruct(const Model& model, const Rows& rows, const Context& context) {
  return changed(model, input_of(model, rows, context), "denoising", context,
                 [&](const Chunk& chunk, Matrix part) {
                   return modality_of(model).reconstruct(chunk, std::move(part));
                 });
}

Matrix corrupt(const Model& model, const Rows& rows, double level, std::uint64_t seed,
               const Context& context) {
  const Conformed input = input_of(model, rows, context);
  Noise noise = noise_of(model.layers.front());
  noise.seed = seed;
  return changed(model, input, "corrupting", context, [&](const Chunk& chunk, Matrix part) {
    return modality_of(model).corrupt(chunk, std::move(part), input.rows, noise, level);
  });
}

Matrix denoise(const Model& model, const Rows& rows, const DenoiseOptions& options, const Context& context) {
  const Conformed input = input_of(model, rows, context);
  require_sigma(model, input, options);
  const auto sigma =
      options.sigma ? std::optional(static_cast<float>(*options.sigma) / input.factor) : std::nullopt;
  const Modality& modality = modality_of(model);
  const PixelRange range = pixel_range(model);
  return changed(model, input, "denoising", context, [&](const Chunk& chunk, const Matrix& part) {
    Matrix clean =
        options.one_pass ? modality.reconstruct(chunk, part) : modality.denoise(chunk, part, sigma);
    for (float& x : clean.values()) x = range.is_firm ? std::clamp(x, range.black, range.white) : x;
    return with_structural_gaps(model, std::move(clean), part);
  });
}

void denoise_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                       const DenoiseOptions& options, const Context& context) {
  input_of(model, rows, context);  // For its warnings, once.
  const std::size_t size = 20'000'000 / rows.width() + 1;
  for (std::size_t first = 0; first < rows.count(); first += size) {
    take(denoise(model, slice_of(rows, first, size), options, context.silent()));
    context.report({"denoising", std::min(first + size, rows.count()), rows.count()});
  }
}

Matrix sample(const Model& model, std::size_t count, const SampleOptions& options, const Context& context) {
  require_sampling(model, count, options);
  Matrix given(1, model.input_width());
  std::ranges::copy(given_row(model, options.given), given.data());
  warn_of_pooled_categories(model, context);
  return by_chunks(model, count, model.schema.divisor(), "sampling", context,
                   [&](const Chunk& chunk, std::size_t size) {
                     return samples_given(chunk, size, given, options, context);
                   });
}

std::optional<ImageFormat> image_format(const Model& model, const std::optional<Rows>& rows,
                                        const std::optional<Rows>& mask) {
  const std::optional<ImageShape> shape = rows && rows->image() ? rows->image() : model.schema.image;
  if (!shape) return std::nullopt;
  return ImageFormat{*shape, pixel_range(model).times(rows ? conform(model.schema, *rows, {}, mask).factor
                                                           : model.schema.divisor())};
}

}  // namespace cda
