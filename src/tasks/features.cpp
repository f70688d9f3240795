#include "cda/features.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "cda/error.h"
#include "core/threads.h"
#include "engine/engine.h"
#include "modality/checks.h"
#include "prepare/preparation.h"
#include "tasks/by_chunks.h"
#include "tasks/denoise.h"
#include "train/stack.h"

namespace cda {

namespace {

/// Noise on the rows' own cells, for the kinds that have no way back from the network's inputs.
Matrix corrupted_cells(const Layer& layer, const Noise& noise, double level, const Rows& rows,
                       std::size_t first, std::size_t count) {
  Matrix cells(count, rows.width());
  rows.read(first, cells.values());
  std::vector<float> scratch(rows.width());
  for (std::size_t i = 0; i < count; ++i) {
    const Key key = noise.key(0, 0, first + i);
    if (noise.kind == Corruption::swap) {
      corrupt_fields(noise.kind, static_cast<float>(level), key, {}, rows, cells.row(i), scratch.data());
      continue;
    }
    for (std::size_t j = 0; j < rows.width(); ++j) {
      if (key.uniform(j) < level) cells(i, j) = layer.config.loss == Loss::by_column ? NAN : 0;
    }
  }
  return cells;
}

}  // namespace

FeatureRange feature_range(const Model& model, const FeatureChoice& choice) {
  const auto narrow = [](FeatureRange& range, const std::vector<std::size_t>& sizes, std::size_t chosen,
                         std::string_view what) {
    if (chosen < 1 || chosen > sizes.size()) {
      throw InputError(
          fmt::format("there is no {0} {1}. Give a {0} from 1 to {2}.", what, chosen, sizes.size()));
    }
    range = {std::accumulate(sizes.data(), &sizes[chosen - 1], range.first), sizes[chosen - 1]};
  };
  std::vector<std::size_t> sizes;
  for (const Layer& layer : model.layers) sizes.push_back(layer.parameters.encoder.rows());
  FeatureRange range{0, std::accumulate(sizes.begin(), sizes.end(), std::size_t{0})};
  const std::size_t layer = choice.layer.value_or(1);
  if (choice.layer || choice.block) narrow(range, sizes, layer, "layer");
  if (choice.block) narrow(range, model.layers[layer - 1].config.units, *choice.block, "block");
  return range;
}

Matrix encode(const Model& model, const Rows& rows, const Context& context, const FeatureChoice& choice) {
  const ThreadLimit limit(context.threads);
  const auto [first, count] = feature_range(model, choice);
  return encode_stack(model.layers, input_of(model, rows, context).rows, first, count, context);
}

void encode_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const Context& context, const FeatureChoice& choice) {
  const ThreadLimit limit(context.threads);
  const auto [first, count] = feature_range(model, choice);
  encode_stack(model.layers, input_of(model, rows, context).rows, first, count, context, take);
}

Matrix decode(const Model& model, const Rows& features, const Context& context) {
  const Layer& layer = model.layers.front();
  const std::size_t units = layer.parameters.encoder.rows();
  if (features.width() != units && features.width() != feature_range(model).count) {
    throw InputError(fmt::format("{} has {} columns, but the model has {} features. Give what it encoded.",
                                 features.name(), features.width(), feature_range(model).count));
  }
  const auto engine = make_inference_engine(layer, context);
  return by_chunks(features.count(), layer, model.schema.divisor(), "decoding", context,
                   [&](std::size_t first, std::size_t count) {
                     Matrix hidden(count, units);
                     std::vector<float> row(features.width());
                     for (std::size_t i = 0; i < count; ++i) {
                       features.read(first + i, row);
                       std::copy_n(row.begin(), units, hidden.row(i).begin());
                     }
                     if (layer.config.activation == Activation::thresholded) {
                       for (float& y : hidden.values()) y = y > unit_threshold ? y : 0;
                     }
                     Prepared outputs{Matrix(count, layer.preparation.output_width())};
                     engine->decode(hidden.values(), outputs.inputs.values());
                     return restore(layer.preparation, std::move(outputs));
                   });
}

Matrix reconstructed(const Layer& layer, const Conformed& input, const Context& context) {
  const auto engine = make_inference_engine(layer, context);
  return by_chunks(input.rows.count(), layer, input.factor, "denoising", context,
                   [&](std::size_t first, std::size_t count) {
                     Prepared prepared = prepare(layer.preparation, input.rows, first, count);
                     Matrix hidden(count, layer.parameters.encoder.rows());
                     engine->encode(prepared.inputs.values(), Use::reconstruction, hidden.values());
                     engine->decode(hidden.values(), prepared.inputs.values());
                     return restore(layer.preparation, std::move(prepared));
                   });
}

Matrix reconstruct(const Model& model, const Rows& rows, const Context& context) {
  const Conformed input = input_of(model, rows, context);
  return input.in_given_order(reconstructed(model.layers.front(), input, context));
}

Matrix corrupt(const Model& model, const Rows& rows, double level, std::uint64_t seed,
               const Context& context) {
  const Layer& layer = model.layers.front();
  const Conformed input = input_of(model, rows, context);
  const Rows& inputs = input.rows;
  Noise noise = network_of(layer, 1).noise;
  noise.seed = seed;
  const auto corrupted = [&](std::size_t first, std::size_t count) {
    if (noise.kind == Corruption::swap || layer.config.loss == Loss::multinomial ||
        network_of(layer, 1).corrupts_fields()) {
      return corrupted_cells(layer, noise, level, inputs, first, count);
    }
    Prepared prepared = prepare(layer.preparation, inputs, first, count);
    for (std::size_t i = 0; i < count; ++i) {
      const Key key = noise.key(0, 0, first + i);
      const auto row = prepared.inputs.row(i);
      for (std::size_t j = 0; j < row.size(); ++j)
        row[j] = static_cast<float>(noise.corrupt(row[j], level, key, j));
    }
    return restore(layer.preparation, std::move(prepared));
  };
  return input.in_given_order(by_chunks(rows.count(), layer, input.factor, "corrupting", context, corrupted));
}

Matrix filters(const Model& model, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Layer& layer = model.layers.front();
  return in_input_space(layer.preparation, layer.parameters.encoder);
}

Matrix column_spreads(const Model& model) {
  return column_spreads(model.layers.front().preparation);
}

}  // namespace cda
