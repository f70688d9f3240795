#include "engine/comparison.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/message.h"
#include "engine/reference/reference_engine.h"
#include "model/option_table.h"

namespace cda {
namespace {

constexpr std::size_t step_count = 10;

/// What an engine makes of a scenario.
struct Outcome {
  EngineState state;
  std::vector<float> losses;
  std::vector<float> outputs;
};

Outcome run(const Scenario& scenario, const MakeEngine& make) {
  const EngineSetup& setup = scenario.setup;
  const Network& network = setup.network;
  const std::size_t batch = setup.batch_size;
  const Examples examples = scenario.examples(step_count * batch);
  const std::vector<std::size_t> order = Key(0, Purpose::shuffle).permutation(examples.inputs.count());
  // Large enough for the weights to move well past their rounding.
  const double sgd_rate = network.output_width() < network.inputs ? 20 : 0.8;
  const double rate =
      (setup.optimizer == Optimizer::sgd ? sgd_rate : 0.04) /
      static_cast<double>((network.units() + network.inputs) * (network.layers.size() > 4 ? 4 : 1));
  std::vector<Step> steps;
  for (std::size_t n = 0; n < step_count; ++n) {
    const std::size_t count = n == 4 ? 1 : batch;  // An epoch's last batch may be short.
    steps.push_back({n, std::span(order).subspan(n * batch, count), rate, n + 1});
  }

  Outcome outcome{.state = initial_state(setup, scenario.parameters()),
                  .outputs = std::vector<float>(batch * network.output_width())};
  auto engine = make(setup, outcome.state);
  engine->forward(examples.inputs.to_matrix().values().first(batch * network.inputs), outcome.outputs);
  std::vector<double> losses(step_count);
  const auto take_steps = [&](std::size_t first, std::size_t count) {
    engine->run(examples, scenario.objective(), std::span(steps).subspan(first, count),
                std::span(losses).subspan(first));
    engine->store(outcome.state);
  };
  take_steps(0, 6);
  take_steps(6, 2);
  engine = make(setup, outcome.state);  // As on resuming, with the moments.
  take_steps(8, 2);
  outcome.losses.assign(losses.begin(), losses.end());
  return outcome;
}

/// bf16 keeps 8 bits, and TF32 11. Where rounding switches a unit with a sharp edge on or off, whole terms
/// differ.
double tolerance_for(const EngineSetup& setup) {
  if (setup.precision != Precision::bf16 && setup.precision != Precision::tf32) return 1e-3;
  const auto is_sigmoid = [](const Segment& segment) { return segment.activation == Activation::sigmoid; };
  return setup.network.layers.size() == 3 && std::ranges::all_of(setup.network.layers[1].segments, is_sigmoid)
             ? 0.03
             : 0.15;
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
  const Parameters start = scenario.parameters();
  const Outcome actual = run(scenario, make);
  const Outcome expected = run(scenario, make_reference_engine);
  double worst = 0;
  const auto include = [&](double difference) {
    if (std::isnan(difference) || difference > worst) worst = difference;
  };
  include(relative_difference(actual.losses, expected.losses));
  include(relative_difference(actual.outputs, expected.outputs));
  for (const Tensor& tensor : scenario.setup.network.tensors) {
    const auto part = [&](const Parameters& all) {
      return all.empty() ? std::span(all) : std::span(all).subspan(tensor.offset, tensor.size());
    };
    for (const auto buffer : {&EngineState::parameters, &EngineState::average})
      include(relative_difference(part(actual.state.*buffer), part(expected.state.*buffer), part(start)));
  }
  const double tolerance = tolerance_for(scenario.setup);
  return {message(name_of(scenario.setup.precision), " ", scenario.name), worst, tolerance,
          worst <= tolerance};
}

}  // namespace cda
