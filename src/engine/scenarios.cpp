#include "engine/comparison.h"

namespace cda {

std::vector<Scenario> scenarios() {
  using enum Corruption;
  using enum Activation;
  using enum Loss;
  using enum Optimizer;
  const auto scenario = [](Corruption noise, Activation activation, Loss loss, bool tied, Optimizer optimizer,
                           std::size_t batch, std::size_t inputs, std::size_t units, float bias = 0) {
    return Scenario{{.noise = {noise},
                     .activation = activation,
                     .loss = loss,
                     .learns_biases = activation != thresholded,
                     .optimizer = optimizer,
                     .batch_size = batch},
                    tied,
                    inputs,
                    units,
                    bias};
  };
  const auto with_head = [](Scenario one, std::size_t classes, double dropout) {
    one.network.classifies = true;
    one.network.dropout = dropout;
    one.classes = classes;
    return one;
  };
  const auto with_fields = [](Scenario one, std::vector<Field> fields) {
    one.network.fields = std::move(fields);
    one.network.has_sparse_inputs = true;
    return one;
  };
  const std::vector<Field> columns{{0, true, 1}, {2, false, 2}, {4, true, 19}, {24, false, 37}};
  return {scenario(mask, sigmoid, cross_entropy, true, sgd, 20, 131, 211),
          scenario(mask, sigmoid, cross_entropy, true, sgd, 7, 1571, 23),
          scenario(mask, sigmoid, cross_entropy, true, sgd, 51, 67, 101),
          scenario(mask, sigmoid, cross_entropy, true, sgd, 51, 1031, 51),
          scenario(gaussian, thresholded, squared, true, adam, 33, 67, 203, 0.5),
          scenario(gaussian, thresholded, squared, true, adam, 33, 181, 203, -0.5),
          scenario(gaussian, thresholded, squared, true, adam, 65, 67, 101, -0.5),
          scenario(mask, rectifier, squared, true, sgd, 21, 49, 101, -1.25),
          scenario(mask, rectifier, squared, true, momentum, 21, 49, 101, -1.25),
          scenario(mask, rectifier, cross_entropy, false, sgd, 21, 49, 151, -1.25),
          scenario(gaussian, rectifier, squared, false, adam, 7, 37, 53),
          scenario(salt_pepper, sigmoid, squared, false, momentum, 3, 17, 19),
          scenario(salt_pepper, rectifier, cross_entropy, true, momentum, 9, 65, 31),
          scenario(mask, sigmoid, cross_entropy, false, sgd, 1, 1, 1),
          scenario(swap, sigmoid, squared, true, sgd, 5, 23, 29),
          with_fields(scenario(mask, rectifier, by_column, false, adam, 33, 61, 203), columns),
          with_fields(scenario(swap, sigmoid, by_column, true, sgd, 7, 61, 19), columns),
          with_fields(scenario(mask, rectifier, multinomial, false, adam, 9, 131, 37), {{0, false, 131}}),
          with_fields(scenario(mask, rectifier, by_column, false, adam, 67, 61, 301), columns),
          with_fields(scenario(mask, sigmoid, multinomial, false, sgd, 51, 131, 101), {{0, false, 131}}),
          with_head(scenario(mask, sigmoid, cross_entropy, false, sgd, 20, 131, 101, -1.25), 10, 0),
          with_head(scenario(gaussian, rectifier, squared, false, adam, 33, 67, 203), 3, 0.2),
          with_head(scenario(gaussian, rectifier, squared, false, adam, 65, 53, 151, -0.5), 61, 0.6)};
}

}  // namespace cda
