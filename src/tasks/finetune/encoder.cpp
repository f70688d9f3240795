#include "tasks/finetune/encoder.h"

#include "core/product.h"
#include "io/gather.h"
#include "model/network.h"
#include "tasks/stack.h"

namespace cda::finetuning {

Network encoder_network(const Model& model) {
  Network network = encoder_of(model.layers[0].network);
  network.fields.clear();
  network.revealed_by.clear();
  std::erase_if(network.tensors, [](const Tensor& tensor) { return tensor.rows == 0; });
  for (Tensor& tensor : network.tensors) tensor.rate = 1;
  if (model.layers.size() == 1) return network;
  Layer activation{.type = LayerType::activation};
  network = {.code = 2};
  for (const Autoencoder& layer : model.layers) {
    network.inputs += layer.network.inputs;
    activation.width += layer.network.units();
    activation.segments.push_back(encoder_of(layer.network).layers[1].segments[0]);
  }
  add_linear(network, activation.width, {.name = "encoder", .is_by_unit = true},
             {.name = "hidden_bias", .is_by_unit = true});
  network.layers.push_back(activation);
  return network;
}

Parameters pretrained_encoder(const Model& model) {
  const Network network = encoder_network(model);
  if (model.layers.size() == 1)
    return {model.layers[0].members[0].data(), model.layers[0].members[0].data() + network.size()};
  Parameters joined(network.size());
  for (std::size_t unit = 0, input = 0; const Autoencoder& layer : model.layers) {
    const Matrix weights = layer.tensor("encoder");
    std::ranges::copy(layer.tensor("hidden_bias").values(), &joined[network.tensors[1].offset + unit]);
    for (std::size_t i = 0; i < weights.rows(); ++i)
      std::ranges::copy(weights.row(i), &joined[unit++ * network.inputs + input]);
    input += weights.cols();
  }
  return joined;
}

Rows encoder_inputs(const Model& model, const Rows& given, const Context& context) {
  const Rows rows = input_of(model, given, context).rows;
  if (model.layers.size() == 1) return transformed(model.layers.front().transforms, rows, context);
  const Stack stack(model.layers, context);
  const auto chunk = [&](std::size_t first, std::size_t count) {
    Matrix inputs(count, 0);
    for (const Stack::Values& values : stack.pass(rows, first, count)) inputs = beside(inputs, values.inputs);
    return inputs;
  };
  return gathered(rows, {rows.name(), "encoding", encoder_network(model).inputs, chunk}, context);
}

Matrix probabilities_from_inputs(const Classifier& classifier, const Rows& inputs, const Context& context) {
  const Network network = encoder_network(classifier.model);
  const Forward encoder(network, classifier.encoder, context);
  Matrix probabilities(inputs.count(), classifier.head.classes.size());
  for_each_chunk(inputs.count(), std::max(network.units(), inputs.width()), "classifying", context,
                 [&](std::size_t first, std::size_t count) {
                   place(
                       class_probabilities(classifier.head, encoder(read_in_parallel(inputs, first, count))),
                       probabilities, first, 0);
                 });
  return probabilities;
}

}  // namespace cda::finetuning
