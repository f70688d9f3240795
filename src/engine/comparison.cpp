#include "engine/comparison.h"

#include <cmath>

#include "core/message.h"
#include "engine/reference/reference_engine.h"
#include "model/option_table.h"
#include "model/parameters.h"

namespace cda {
namespace {

constexpr std::size_t step_count = 10;

/// What an engine makes of a scenario.
struct Outcome {
  Parameters parameters;
  std::vector<float> losses;
  Matrix features;
  Matrix decoded;
};

Matrix random_matrix(Key key, std::size_t rows, std::size_t cols, float low, float high) {
  Matrix matrix(rows, cols);
  for (std::size_t i = 0; i < rows * cols; ++i) matrix.values()[i] = std::lerp(low, high, key.uniform(i));
  return matrix;
}

/// Most values of fields are 0, so that some fields are gaps.
Matrix random_rows(Key key, std::size_t count, const Scenario& scenario) {
  Matrix rows = random_matrix(key, count, scenario.inputs, scenario.network.fields.empty() ? 0 : -3, 1);
  for (float& value : rows.values()) value = std::max(value, 0.0F);
  return rows;
}

Parameters random_parameters(const Scenario& scenario) {
  const Key key(scenario.network.noise.seed, Purpose::encoder);
  const float bound = 2 / std::sqrt(static_cast<float>(scenario.inputs));
  return {
      random_matrix(key.at(0), scenario.units, scenario.inputs, -bound, bound),
      scenario.tied ? Matrix() : random_matrix(key.at(1), scenario.units, scenario.outputs(), -bound, bound),
      random_matrix(key.at(2), 1, scenario.units, scenario.hidden_bias, scenario.hidden_bias + 0.5F),
      random_matrix(key.at(3), 1, scenario.outputs(), -0.5, 0.5)};
}

Outcome run(const Scenario& scenario, const Parameters& start, const MakeEngine& make) {
  const std::size_t batch = scenario.network.batch_size;
  const Key key(scenario.network.noise.seed, Purpose::shuffle);
  const Matrix data = random_rows(key, step_count * batch, scenario);
  const Rows rows(data.values(), data.cols());
  Matrix classes = random_matrix(key.at(1), rows.count(), 1, 0, static_cast<float>(scenario.classes));
  for (float& value : classes.values()) value = std::floor(value);
  const Examples examples{rows, scenario.network.classifies ? Rows(classes) : rows};
  const std::vector<std::size_t> order = key.permutation(rows.count());
  // Large enough for the weights to move well past their rounding.
  const double sgd_rate = scenario.network.classifies ? 20 : 0.8;
  const double rate = (scenario.network.optimizer == Optimizer::sgd ? sgd_rate : 0.04) /
                      static_cast<double>(scenario.units + scenario.inputs);
  std::vector<Step> steps;
  for (std::size_t n = 0; n < step_count; ++n) {
    const std::size_t count = n == 4 ? 1 : batch;  // An epoch's last batch may be short.
    steps.push_back({n, std::span(order).subspan(n * batch, count), rate, n + 1});
    if (scenario.network.classifies) steps.back().encoder_share = 0.5;
  }
  const std::size_t third = scenario.units / 3;
  Objective objective{
      {{0, third, 0.5, 0, false}, {third, third, 0.3}, {2 * third, scenario.units - 2 * third, 0.1, 1}}};
  if (scenario.network.classifies) objective.groups[1].activation = Activation::rectifier;
  std::erase_if(objective.groups, [](const Group& group) { return group.count == 0; });

  auto engine = make(scenario.network, with_moments(scenario.network.optimizer, {start}));
  Outcome outcome{.features = Matrix(batch, scenario.units), .decoded = Matrix(batch, scenario.outputs())};
  engine->encode(data.values().first(batch * scenario.inputs), Use::feature, outcome.features.values());
  engine->decode(outcome.features.values(), outcome.decoded.values());
  std::vector<double> losses(step_count);
  const auto take_steps = [&](std::size_t first, std::size_t count) {
    engine->run(examples, objective, std::span(steps).subspan(first, count),
                std::span(losses).subspan(first));
  };
  take_steps(0, 6);
  take_steps(6, 2);
  engine = make(scenario.network, engine->state());  // As on resuming, with the moments.
  take_steps(8, 2);
  outcome.parameters = engine->state().parameters;
  outcome.losses.assign(losses.begin(), losses.end());
  return outcome;
}

/// bf16 keeps 8 bits, and TF32 11. Where rounding switches a unit with a sharp edge on or off, whole terms
/// differ.
double tolerance_for(const Network& network) {
  if (network.precision != Precision::bf16 && network.precision != Precision::tf32) return 1e-3;
  return network.activation == Activation::sigmoid && !network.classifies ? 0.03 : 0.15;
}

}  // namespace

double relative_difference(std::span<const float> actual, std::span<const float> expected,
                           std::span<const float> origin) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    error += std::pow(static_cast<double>(actual[i]) - expected[i], 2);
    size += std::pow(static_cast<double>(expected[i]) - (origin.empty() ? 0 : origin[i]), 2);
  }
  return error == 0 ? 0 : std::sqrt(error / size);
}

CheckCase compare_with_reference(const Scenario& scenario, const MakeEngine& make) {
  const Parameters start = random_parameters(scenario);
  const Outcome actual = run(scenario, start, make);
  const Outcome expected = run(scenario, start, make_reference_engine);

  double worst = 0;
  const auto include = [&](double difference) {
    if (std::isnan(difference) || difference > worst) worst = difference;
  };
  include(relative_difference(actual.losses, expected.losses));
  include(relative_difference(actual.features.values(), expected.features.values()));
  include(relative_difference(actual.decoded.values(), expected.decoded.values()));
  for_each_tensor(
      [&](const char*, const Matrix& ours, const Matrix& theirs, const Matrix& origin) {
        include(relative_difference(ours.values(), theirs.values(), origin.values()));
      },
      actual.parameters, expected.parameters, start);

  const Network& network = scenario.network;
  return {.name = message(name_of(network.precision), " ", network.batch_size, "×", scenario.inputs, "×",
                          scenario.units, " ", name_of(network.noise.kind), " ", name_of(network.activation),
                          " ", network.classifies ? "softmax" : name_of(network.loss), " ",
                          scenario.tied ? "tied" : "untied", " ", name_of(network.optimizer)),
          .difference = worst,
          .tolerance = tolerance_for(network),
          .passed = worst <= tolerance_for(network)};
}

}  // namespace cda
