#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/message.h"
#include "engine/comparison.h"
#include "model/network.h"
#include "model/option_table.h"

namespace cda {
namespace {

void fill_randomly(Key key, std::span<float> values, float low, float high) {
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = std::lerp(low, high, key.uniform(i));
}

/// The sizes of a scenario, and how its outputs are scored.
struct Sizes {
  std::size_t batch;
  std::size_t inputs;
  std::size_t units;
  float hidden_bias = 0;
  std::size_t classes = 0;  ///< Above 0, the network classifies.
};

/// A network's fields and outputs, without its layers.
Network ends_for(Loss loss, const Sizes& sizes) {
  Network network{.inputs = sizes.inputs,
                  .outputs = {{loss, 0, sizes.classes > 0 ? sizes.classes : sizes.inputs}}};
  if (loss == Loss::by_column) {
    network.fields = {{0, 2}, {2, 2}, {4, 20}, {24, 37}};
    network.outputs = {{loss, 0, 2}, {Loss::multinomial, 2, 2}, {loss, 4, 20}, {Loss::multinomial, 24, 37}};
  }
  if (loss == Loss::conditional) {
    network.fields = {{0, 1}, {1, 3}, {4, 20}, {24, 37}};
    network.outputs = {{loss, 0, 3}, {Loss::multinomial, 3, 2}, {loss, 5, 19}, {loss, 24, 37}};
    for (std::uint32_t j = 0; j < sizes.inputs; ++j) {
      network.positions.push_back(static_cast<float>(j % 13) / 4 - 1.5F);
      network.revealed_by.push_back(j < 3 ? 0 : j < 5 ? 1 : j < 24 ? 4 : 24);
    }
  }
  return network;
}

Scenario scenario(Corruption noise, Activation activation, Loss loss, bool tied, Optimizer optimizer,
                  const Sizes& sizes, Config config = {}) {
  config.units = {sizes.units};
  config.activation = activation;
  config.tied = tied;
  config.biases = activation != Activation::thresholded;
  config.depth = std::max<std::size_t>(config.depth, 1);
  Network network = ends_for(loss, sizes);
  const bool are_counts = loss == Loss::multinomial && sizes.classes == 0;
  for (std::uint32_t j = 0; are_counts && j < sizes.inputs; ++j) network.revealed_by.push_back(j);
  add_layers(network, config);
  if (sizes.classes > 0) {
    network.layers[1].segments = {{sizes.units / 2, activation},
                                  {sizes.units - sizes.units / 2, Activation::rectifier}};
    network.tensors[0].rate = network.tensors[1].rate =
        optimizer == Optimizer::sgd && config.dropout == 0 ? 1 : 0.5;
  }
  return {
      {.network = network,
       .noise = {.kind = noise, .max_level = static_cast<float>(config.max_noise)},
       .optimizer = optimizer,
       .weight_decay = config.weight_decay,
       .average = config.average,
       .batch_size = sizes.batch,
       .has_sparse_inputs = are_counts || !network.fields.empty()},
      message(sizes.batch, "×", sizes.inputs, "×", sizes.units, " depth ", config.depth, " ", name_of(noise),
              " ", name_of(activation), " ", name_of(loss), tied ? " tied " : " untied ", name_of(optimizer)),
      sizes.hidden_bias};
}

}  // namespace

Parameters Scenario::parameters() const {
  Parameters all(setup.network.size());
  for (const Tensor& tensor : setup.network.tensors) {
    const float bound = tensor.is_bias ? 0.5F : 2 / std::sqrt(static_cast<float>(setup.network.inputs));
    const bool is_hidden_bias = tensor.name == "hidden_bias";
    fill_randomly(Key(tensor.offset, Purpose::encoder), {&all[tensor.offset], tensor.size()},
                  is_hidden_bias ? hidden_bias : -bound, is_hidden_bias ? hidden_bias + bound : bound);
  }
  return all;
}

// Most sparse inputs are 0, so that some fields are gaps.
Examples Scenario::examples(std::size_t count) const {
  const Key key(0, Purpose::sampling);
  Matrix values(count, setup.network.inputs);
  fill_randomly(key, values.values(), setup.has_sparse_inputs ? -3 : 0, 1);
  for (float& value : values.values()) value = std::max(value, 0.0F);
  const Rows inputs(std::move(values));
  if (setup.network.output_width() == inputs.width()) return {inputs, inputs};
  Matrix classes(count, setup.network.output_width());
  for (std::size_t i = 0; i < count; ++i) classes(i, key.at(1).bits(i) % classes.cols()) = 1;
  return {inputs, Rows(std::move(classes))};
}

Objective Scenario::objective() const {
  const std::size_t third = setup.network.units() / 3;
  Objective groups{
      {0, third, 0.5, 0, false}, {third, third, 0.3}, {2 * third, setup.network.units() - 2 * third, 0.1, 1}};
  std::erase_if(groups, [](const Group& group) { return group.count == 0; });
  return groups;
}

std::vector<Scenario> scenarios() {
  using enum Corruption;
  using enum Activation;
  using enum Loss;
  using enum Optimizer;
  const Config deep{.depth = 3, .dropout = 0.1, .weight_decay = 2, .average = 4};
  return {scenario(mask, sigmoid, cross_entropy, true, sgd, {20, 131, 211}),
          scenario(mask, sigmoid, cross_entropy, true, sgd, {7, 1571, 23}),
          scenario(mask, sigmoid, cross_entropy, true, sgd, {51, 67, 101}),
          scenario(gaussian, thresholded, squared, true, adam, {33, 67, 203, 0.5}),
          scenario(gaussian, thresholded, squared, true, adam, {33, 181, 203, -0.5}),
          scenario(gaussian, thresholded, squared, true, adam, {65, 67, 101, -0.5}),
          scenario(mask, rectifier, squared, true, sgd, {21, 49, 101, -1.25}),
          scenario(mask, rectifier, squared, true, momentum, {21, 49, 101, -1.25}),
          scenario(mask, rectifier, cross_entropy, false, sgd, {21, 49, 151, -1.25}),
          scenario(gaussian, rectifier, squared, false, adam, {7, 37, 53}, {.weight_decay = 2, .average = 4}),
          scenario(salt_pepper, sigmoid, squared, false, momentum, {3, 17, 19}),
          scenario(salt_pepper, rectifier, cross_entropy, true, momentum, {9, 65, 31}),
          scenario(mask, sigmoid, cross_entropy, false, sgd, {1, 1, 1}),
          scenario(swap, sigmoid, squared, true, sgd, {5, 23, 29}),
          scenario(mask, rectifier, by_column, false, adam, {33, 61, 203}),
          scenario(swap, sigmoid, by_column, true, sgd, {7, 61, 19}),
          scenario(mask, rectifier, multinomial, false, adam, {9, 131, 37}),
          scenario(mask, rectifier, by_column, false, adam, {67, 61, 301}),
          scenario(mask, sigmoid, multinomial, false, sgd, {51, 131, 101}),
          scenario(mask, sigmoid, multinomial, false, sgd, {20, 131, 101, -1.25, 10}),
          scenario(mask, sigmoid, multinomial, false, sgd, {20, 37, 53, 0, 10}, {.dropout = 0.2}),
          scenario(gaussian, rectifier, multinomial, false, adam, {33, 67, 203, 0, 3}, {.dropout = 0.2}),
          scenario(gaussian, rectifier, multinomial, false, adam, {65, 63, 151, -0.5, 61}, {.dropout = 0.6}),
          scenario(mask, silu, by_column, false, adam, {67, 61, 83}, deep),
          scenario(mask, silu, conditional, false, adam, {35, 61, 43}, {.depth = 3, .max_noise = 0.9}),
          scenario(mask, rectifier, conditional, false, adam, {9, 61, 43}),
          scenario(gaussian, silu, squared, true, momentum, {9, 23, 29}, deep),
          scenario(mask, rectifier, multinomial, false, adam, {9, 37, 19}, {.depth = 2}),
          scenario(salt_pepper, sigmoid, cross_entropy, false, sgd, {5, 17, 19}, {.depth = 2})};
}

}  // namespace cda
