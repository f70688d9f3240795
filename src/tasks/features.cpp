#include "cda/features.h"

#include <fmt/core.h>

#include "base/chunks.h"
#include "base/threads.h"
#include "cda/error.h"
#include "engine/engine.h"
#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

/// Stacks what `make(first, count)` gives for each chunk of `rows` rows, times `factor`.
template <class Make>
Matrix by_chunks(std::size_t rows, const Layer& layer, float factor, std::string_view task,
                 const Context& context, const Make& make) {
  const ThreadLimit limit(context.threads);
  Matrix result(rows, layer.preparation.width);
  const std::size_t widest = std::max(result.cols(), layer.parameters.encoder.rows());
  for_each_chunk(rows, widest, task, context, [&](std::size_t first, std::size_t count) {
    std::ranges::transform(make(first, count).values(), result.row(first).data(),
                           [=](float x) { return x * factor; });
  });
  return result;
}

}  // namespace

Matrix encode(const Model& model, const Rows& rows, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Layer& layer = model.layers.front();
  const Rows inputs = scaled(layer.preparation, rows);
  const auto engine = make_inference_engine(layer, context);
  Matrix features(rows.count(), layer.parameters.encoder.rows());
  const std::size_t widest = std::max(rows.width(), features.cols());
  for_each_chunk(rows.count(), widest, "encoding", context, [&](std::size_t first, std::size_t count) {
    engine->encode(prepare(layer.preparation, inputs, first, count).inputs.values(), Use::feature,
                   {features.row(first).data(), count * features.cols()});
  });
  return features;
}

Matrix decode(const Model& model, const Rows& features, const Context& context) {
  const Layer& layer = model.layers.front();
  const std::size_t units = layer.parameters.encoder.rows();
  if (features.width() != units) {
    throw InputError(fmt::format("{} has {} columns, but the model has {} features. Give what it encoded.",
                                 features.name(), features.width(), units));
  }
  const auto engine = make_inference_engine(layer, context);
  const float factor = layer.preparation.scale == Scale::bytes ? 255 : 1;
  return by_chunks(features.count(), layer, factor, "decoding", context,
                   [&](std::size_t first, std::size_t count) {
                     Matrix hidden(count, units);
                     features.read(first, hidden.values());
                     if (layer.config.activation == Activation::thresholded) {
                       for (float& y : hidden.values()) y = y > unit_threshold ? y : 0;
                     }
                     Prepared outputs{Matrix(count, layer.preparation.output_width())};
                     engine->decode(hidden.values(), outputs.inputs.values());
                     return restore(layer.preparation, std::move(outputs));
                   });
}

Matrix denoise(const Model& model, const Rows& rows, const Context& context) {
  const Layer& layer = model.layers.front();
  const Rows inputs = scaled(layer.preparation, rows);
  const auto engine = make_inference_engine(layer, context);
  const float factor = divisor_for(layer.preparation.scale, rows);
  return by_chunks(rows.count(), layer, factor, "denoising", context,
                   [&](std::size_t first, std::size_t count) {
                     Prepared prepared = prepare(layer.preparation, inputs, first, count);
                     Matrix hidden(count, layer.parameters.encoder.rows());
                     engine->encode(prepared.inputs.values(), Use::reconstruction, hidden.values());
                     engine->decode(hidden.values(), prepared.inputs.values());
                     return restore(layer.preparation, std::move(prepared));
                   });
}

Matrix corrupt(const Model& model, const Rows& rows, double level, std::uint64_t seed,
               const Context& context) {
  const Layer& layer = model.layers.front();
  const Rows inputs = scaled(layer.preparation, rows);
  Noise noise = network_of(layer, 1).noise;
  noise.seed = seed;
  const float factor = divisor_for(layer.preparation.scale, rows);
  return by_chunks(rows.count(), layer, factor, "corrupting", context,
                   [&](std::size_t first, std::size_t count) {
                     Prepared prepared = prepare(layer.preparation, inputs, first, count);
                     for (std::size_t i = 0; i < count; ++i) {
                       const Key key = noise.key(0, 0, first + i);
                       const auto row = prepared.inputs.row(i);
                       for (std::size_t j = 0; j < row.size(); ++j)
                         row[j] = static_cast<float>(noise.corrupt(row[j], level, key, j));
                     }
                     return restore(layer.preparation, std::move(prepared));
                   });
}

Matrix filters(const Model& model, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Layer& layer = model.layers.front();
  return in_input_space(layer.preparation, layer.parameters.encoder);
}

}  // namespace cda
