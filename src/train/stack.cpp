#include "train/stack.h"

#include <cmath>

#include "base/chunks.h"
#include "base/moments.h"
#include "engine/engine.h"
#include "model/config.h"
#include "prepare/gather.h"
#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

constexpr float response_floor = 0.3F;
constexpr std::size_t rows_for_spreads = 8000;
constexpr auto name_above = "the features of the layer below";

bool is_thresholded(const Layer& layer) {
  return layer.config.activation == Activation::thresholded;
}

std::size_t units_of(const Layer& layer) {
  return layer.parameters.encoder.rows();
}

Matrix encoded(const Layer& layer, const Engine& engine, const Matrix& inputs, Use use) {
  Matrix outputs(inputs.rows(), units_of(layer));
  engine.encode(inputs.values(), use, outputs.values());
  return outputs;
}

/// The layer's features, or the responses of thresholded units, from which theirs follow; then any relay.
Matrix outputs_of(const Layer& layer, const Engine& engine, const Rows& scaled_rows, std::size_t first,
                  std::size_t count) {
  const Matrix inputs = prepare(layer.preparation, scaled_rows, first, count).inputs;
  Matrix own = encoded(layer, engine, inputs, is_thresholded(layer) ? Use::response : Use::feature);
  if (layer.config.relay == 0) return own;
  Matrix outputs(count, own.cols() + inputs.cols());
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::transform(inputs.row(i), std::ranges::copy(own.row(i), outputs.row(i).begin()).out,
                           [relay = static_cast<float>(layer.config.relay)](float x) { return relay * x; });
  }
  return outputs;
}

/// The standard deviation of each unit's response to a sample of the rows, or 1 for a constant one.
Matrix response_spreads(const Layer& layer, const Engine& engine, const Rows& scaled_rows,
                        const Context& context) {
  const Rows sample = sample_of(scaled_rows, rows_for_spreads, layer.config.seed);
  ColumnMoments moments(units_of(layer));
  for_each_chunk(sample.count(), std::max(sample.width(), units_of(layer)), "measuring", context,
                 [&](std::size_t first, std::size_t count) {
                   const Matrix outputs = outputs_of(layer, engine, sample, first, count);
                   for (std::size_t i = 0; i < count; ++i) moments.add(outputs.row(i).first(units_of(layer)));
                 });
  return moments.spreads();
}

Matrix handed_up(const Layer& layer, Matrix outputs) {
  if (layer.response_spread.empty()) return outputs;
#pragma omp parallel for schedule(static) if (outputs.values().size() > 100'000)
  for (std::size_t i = 0; i < outputs.rows(); ++i) {
    std::ranges::transform(
        outputs.row(i), layer.response_spread.values(), outputs.row(i).begin(),
        [](float a, float spread) { return std::log(std::abs(a) / spread + response_floor); });
  }
  return outputs;
}

std::size_t widest(std::span<const Layer> layers) {
  std::size_t width = layers.front().preparation.width;
  for (const Layer& layer : layers) width = std::max(width, units_of(layer));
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
  for (std::size_t units = 0; units < first + count; units += units_of(layers[engines.size() - 1])) {
    engines.push_back(make_inference_engine(layers[engines.size()], context));
  }
  for_each_chunk(
      rows.count(), widest(layers), "encoding", context, [&](std::size_t first_row, std::size_t row_count) {
        if (engines.size() == 1 && count == units_of(layers[0])) {
          const Matrix inputs = prepare(layers[0].preparation, lowest, first_row, row_count).inputs;
          return take(encoded(layers[0], *engines[0], inputs, Use::feature));
        }
        Matrix features(row_count, count);
        Matrix outputs;
        for (std::size_t k = 0, offset = 0; k < engines.size(); offset += units_of(layers[k++])) {
          outputs = k == 0 ? outputs_of(layers[0], *engines[0], lowest, first_row, row_count)
                           : outputs_of(layers[k], *engines[k],
                                        Rows(handed_up(layers[k - 1], std::move(outputs)), name_above), 0,
                                        row_count);
          const std::size_t from = std::max(first, offset);
          const std::size_t to = std::min(first + count, offset + units_of(layers[k]));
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
  if (is_thresholded(layer) && layer.response_spread.empty())
    layer.response_spread = response_spreads(layer, *engine, inputs, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    return handed_up(layer, outputs_of(layer, *engine, inputs, first, count));
  };
  return gathered(inputs, {name_above, "encoding", handed_up_width(layer.config, inputs.width()), chunk},
                  context);
}

}  // namespace cda
