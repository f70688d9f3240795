#include "tasks/finetune/encoder.h"

#include <algorithm>
#include <numeric>

#include "core/blocks.h"
#include "core/chunks.h"
#include "modality/checks.h"
#include "model/parameters.h"
#include "prepare/preparation.h"
#include "train/stack.h"

namespace cda::finetuning {

EncoderShape::EncoderShape(const Model& model) {
  for (const Layer& layer : model.layers) {
    units += layer.parameters.encoder.rows();
    inputs += layer.parameters.encoder.cols();
  }
}

Rows encoder_inputs(const Model& model, const Rows& given, const Context& context) {
  const Rows rows = input_of(model, given, context).rows;
  if (model.layers.size() == 1) return prepare(model.layers.front().preparation, rows, context);

  std::vector<Layer> layers = model.layers;  // `rows_above` may fit them.
  const EncoderShape shape(model);
  Matrix inputs(rows.count(), shape.inputs);
  for_each_chunk(rows.count(), shape.units, "encoding", context, [&](std::size_t first, std::size_t count) {
    std::vector<std::size_t> chunk(count);
    std::iota(chunk.begin(), chunk.end(), first);
    Rows below = rows.select(std::move(chunk));
    for (std::size_t k = 0, col = 0; k < layers.size(); col += layers[k++].parameters.encoder.cols()) {
      if (k > 0) below = rows_above(layers[k - 1], below, {.device = context.device});
      const Preparation& preparation = layers[k].preparation;
      place(prepare(preparation, below, 0, count).inputs, inputs, first, col);
    }
  });
  return Rows(std::move(inputs), rows.name());
}

Parameters joined_encoder(const Model& model) {
  const EncoderShape shape(model);
  Parameters joined{.encoder = Matrix(shape.units, shape.inputs), .hidden_bias = Matrix(1, shape.units)};
  std::size_t unit = 0;
  std::size_t input = 0;
  for (const Layer& layer : model.layers) {
    place(layer.parameters.encoder, joined.encoder, unit, input);
    place(layer.parameters.hidden_bias, joined.hidden_bias, 0, unit);
    unit += layer.parameters.encoder.rows();
    input += layer.parameters.encoder.cols();
  }
  return joined;
}

Objective layer_groups(const Model& model, double level) {
  Objective objective;
  std::size_t first = 0;
  for (const Layer& layer : model.layers) {
    const bool is_sigmoid = layer.config.activation == Activation::sigmoid;
    objective.groups.push_back({.first = first,
                                .count = layer.parameters.encoder.rows(),
                                .level = level,
                                .activation = is_sigmoid ? Activation::sigmoid : Activation::rectifier});
    first += objective.groups.back().count;
  }
  return objective;
}

Matrix probabilities_from_inputs(const Classifier& classifier, const Rows& inputs, const Context& context) {
  const Parameters whole{.encoder = classifier.encoder, .hidden_bias = classifier.hidden_bias};
  const std::vector<Group> groups = layer_groups(classifier.model, 0).groups;
  std::vector<std::unique_ptr<Engine>> engines;
  for (const Group& group : groups) {
    engines.push_back(make_engine({.activation = *group.activation},
                                  {part_of(whole, {group.first, group.count})}, context));
  }
  const std::size_t units = whole.encoder.rows();
  Matrix probabilities(inputs.count(), classifier.head.classes.size());
  for_each_chunk(inputs.count(), std::max(units, inputs.width()), "classifying", context,
                 [&](std::size_t first, std::size_t count) {
                   Matrix chunk(count, inputs.width());
                   inputs.read(first, chunk.values());
                   Matrix features(count, units);
                   for (std::size_t k = 0; k < groups.size(); ++k) {
                     Matrix part(count, groups[k].count);
                     engines[k]->encode(chunk.values(), Use::feature, part.values());
                     place(part, features, 0, groups[k].first);
                   }
                   place(class_probabilities(classifier.head, features), probabilities, first, 0);
                 });
  return probabilities;
}

}  // namespace cda::finetuning
