#include "train/stack.h"

#include <cmath>

#include "base/chunks.h"
#include "engine/engine.h"
#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

constexpr float response_floor = 0.3F;

bool is_thresholded(const Layer& layer) {
  return layer.config.activation == Activation::thresholded;
}

/// The layer's features, or by default the responses of thresholded units, from which their features follow.
Matrix outputs_of(const Layer& layer, const Engine& engine, const Rows& scaled_rows, std::size_t first,
                  std::size_t count, Use if_thresholded = Use::response) {
  Matrix outputs(count, layer.parameters.encoder.rows());
  engine.encode(prepare(layer.preparation, scaled_rows, first, count).inputs.values(),
                is_thresholded(layer) ? if_thresholded : Use::feature, outputs.values());
  return outputs;
}

Rows as_rows_above(const Layer& layer, Matrix outputs) {
  if (!layer.response_spread.empty()) {
#pragma omp parallel for schedule(static) if (outputs.values().size() > 100'000)
    for (std::size_t i = 0; i < outputs.rows(); ++i) {
      std::ranges::transform(
          outputs.row(i), layer.response_spread.values(), outputs.row(i).begin(),
          [](float a, float spread) { return std::log(std::abs(a) / spread + response_floor); });
    }
  }
  return Rows(std::move(outputs), "the features of the layer below");
}

std::size_t widest(std::span<const Layer> layers) {
  std::size_t width = layers.front().preparation.width;
  for (const Layer& layer : layers) width = std::max(width, layer.parameters.encoder.rows());
  return width;
}

}  // namespace

Matrix encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                    const Context& context) {
  Matrix features(rows.count(), count);
  float* next = features.data();
  encode_stack(layers, rows, first, count, context,
               [&](const Matrix& chunk) { next = std::ranges::copy(chunk.values(), next).out; });
  return features;
}

void encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                  const Context& context, const std::function<void(const Matrix&)>& take) {
  const Rows lowest = scaled(layers.front().preparation, rows);
  std::vector<std::unique_ptr<Engine>> engines;
  for (std::size_t units = 0; units < first + count;
       units += layers[engines.size() - 1].parameters.encoder.rows()) {
    engines.push_back(make_inference_engine(layers[engines.size()], context));
  }
  for_each_chunk(
      rows.count(), widest(layers), "encoding", context, [&](std::size_t first_row, std::size_t row_count) {
        if (engines.size() == 1 && count == layers[0].parameters.encoder.rows())
          return take(outputs_of(layers[0], *engines[0], lowest, first_row, row_count, Use::feature));
        Matrix features(row_count, count);
        Matrix outputs;
        for (std::size_t k = 0, offset = 0; k < engines.size(); ++k, offset += outputs.cols()) {
          outputs = k == 0 ? outputs_of(layers[0], *engines[0], lowest, first_row, row_count)
                           : outputs_of(layers[k], *engines[k],
                                        as_rows_above(layers[k - 1], std::move(outputs)), 0, row_count);
          const std::size_t from = std::max(first, offset);
          const std::size_t to = std::min(first + count, offset + outputs.cols());
          for (std::size_t i = 0; from < to && i < row_count; ++i) {
            // Only responses can be negative.
            std::ranges::transform(outputs.row(i).subspan(from - offset, to - from),
                                   &features(i, from - first), [](float y) { return std::max(y, 0.0F); });
          }
        }
        take(features);
      });
}

Rows rows_above(Layer& layer, const Rows& rows, const Context& context) {
  const Rows inputs = scaled(layer.preparation, rows);
  const auto engine = make_inference_engine(layer, context);
  Matrix outputs(rows.count(), layer.parameters.encoder.rows());
  for_each_chunk(rows.count(), widest({&layer, 1}), "encoding", context,
                 [&](std::size_t first, std::size_t count) {
                   std::ranges::copy(outputs_of(layer, *engine, inputs, first, count).values(),
                                     outputs.row(first).data());
                 });
  if (is_thresholded(layer) && layer.response_spread.empty()) {
    const Rows responses(outputs.values(), outputs.cols());
    layer.response_spread = fit_preparation(responses, Scale::plain, {.standardize = true}, context).spread;
  }
  return as_rows_above(layer, std::move(outputs));
}

}  // namespace cda
