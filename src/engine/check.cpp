#include "cda/check.h"

#include <algorithm>

#include "engine/comparison.h"

namespace cda {
namespace {

/// Every noise, activation, loss, tying and optimiser, and the softmax head, with dense and sparse activity,
/// on shapes that fill no vector or tile evenly.
std::vector<Trial> trials() {
  using enum Corruption;
  using enum Activation;
  using enum Loss;
  using enum Optimizer;
  const auto trial = [](Corruption noise, Activation activation, Loss loss, bool tied, Optimizer optimizer,
                        std::size_t batch, std::size_t inputs, std::size_t units, float bias = 0) {
    return Trial{{.noise = {noise},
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
  const auto with_head = [](Trial one, std::size_t classes, double dropout) {
    one.network.classifies = true;
    one.network.dropout = dropout;
    one.classes = classes;
    return one;
  };
  const auto with_fields = [](Trial one, std::vector<Field> fields) {
    one.network.fields = std::move(fields);
    return one;
  };
  const std::vector<Field> columns{{0, true, 1}, {2, false, 2}, {4, true, 19}, {24, false, 37}};
  return {trial(mask, sigmoid, cross_entropy, true, sgd, 20, 131, 211),
          trial(mask, sigmoid, cross_entropy, true, sgd, 7, 1571, 23),
          trial(mask, sigmoid, cross_entropy, true, sgd, 51, 67, 101),
          trial(gaussian, thresholded, squared, true, adam, 33, 67, 203, 0.5),
          trial(gaussian, thresholded, squared, true, adam, 33, 181, 203, -0.5),
          trial(mask, rectifier, cross_entropy, false, sgd, 21, 49, 151, -1.25),
          trial(gaussian, rectifier, squared, false, adam, 7, 37, 53),
          trial(salt_pepper, sigmoid, squared, false, momentum, 3, 17, 19),
          trial(salt_pepper, rectifier, cross_entropy, true, momentum, 9, 65, 31),
          trial(mask, sigmoid, cross_entropy, false, sgd, 1, 1, 1),
          trial(swap, sigmoid, squared, true, sgd, 5, 23, 29),
          with_fields(trial(mask, rectifier, by_column, false, adam, 33, 61, 203), columns),
          with_fields(trial(swap, sigmoid, by_column, true, sgd, 7, 61, 19), columns),
          with_fields(trial(mask, rectifier, multinomial, false, adam, 9, 131, 37), {{0, false, 131}}),
          with_head(trial(mask, sigmoid, cross_entropy, false, sgd, 20, 131, 101, -1.25), 10, 0),
          with_head(trial(gaussian, rectifier, squared, false, adam, 33, 67, 203), 3, 0.2),
          with_head(trial(gaussian, rectifier, squared, false, adam, 65, 53, 151, -0.5), 61, 0.6)};
}

}  // namespace

bool EngineCheck::passed() const {
  return std::ranges::all_of(cases, &CheckCase::passed);
}

EngineCheck check_engine(const Context& context) {
  std::vector<Precision> precisions{Precision::float32};
  if (supports_bf16(context)) precisions.push_back(Precision::bf16);
  const auto engine = make_engine({.precision = precisions.back()}, {}, context);
  EngineCheck check{engine->name(), engine->instruction_set()};
  for (const Precision precision : precisions) {
    for (Trial& trial : trials()) {
      trial.network.precision = precision;
      check.cases.push_back(compare_with_reference(trial, context));
      context.report({"checking", check.cases.size(), precisions.size() * trials().size(), "cases"});
    }
  }
  return check;
}

}  // namespace cda
