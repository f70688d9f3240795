// Reads lines of `paper|table BATCH PRECISION STEPS`, and prints for each the microseconds that the CUDA
// engine takes for a step. The networks are those of torch_gpu.py.

#include <algorithm>
#include <iostream>
#include <string>

#include "core/clock.h"
#include "engine/cuda/cuda_engine.h"
#include "engine/cuda/open.h"
#include "model/network.h"
#include "model/option_table.h"

namespace cda {
namespace {

constexpr std::size_t row_count = 51'200;

struct Work {
  Config config;
  EngineSetup setup;
  Examples examples;
};

Work paper() {
  constexpr std::size_t inputs = 3072;
  const Key key(0, Purpose::sampling);
  static std::vector<std::uint8_t> pixels(row_count * inputs);
  for (std::size_t i = 0; std::uint8_t & pixel : pixels) pixel = static_cast<std::uint8_t>(key.bits(i++));
  const Rows rows = Rows(pixels, inputs).divided_by(255);
  return {{.noise = {0.2}, .units = {2000}, .learning_rate = 0.02, .tied = true, .depth = 1, .members = 1},
          {.network = {.inputs = inputs, .outputs = {{Loss::cross_entropy, 0, inputs}}}},
          {rows, rows}};
}

/// What the preset `table` makes of 16 columns of numbers and 10,000 rows or more.
Work table() {
  constexpr std::uint32_t columns = 16;
  constexpr std::uint32_t column_inputs = 12;
  constexpr std::uint32_t column_outputs = 16;
  const Key key(0, Purpose::sampling);
  Network network{.inputs = std::size_t{columns} * column_inputs};
  Matrix inputs(row_count, network.inputs);
  for (std::size_t i = 0; float& x : inputs.values()) x = 1 - key.uniform(i++);
  Matrix targets(row_count, std::size_t{columns} * column_outputs);
  for (std::uint32_t c = 0; c < columns; ++c) {
    const std::uint32_t first_input = c * column_inputs;
    const std::uint32_t first_output = c * column_outputs;
    network.fields.push_back({first_input, column_inputs});
    network.outputs.push_back({Loss::conditional, first_output, column_outputs});
    for (std::uint32_t k = 0; k < column_outputs; ++k) {
      network.positions.push_back(static_cast<float>(k) / 4 - 2);
      network.revealed_by.push_back(first_input);
    }
    for (std::size_t i = 0; i < row_count; ++i)
      targets(i, first_output + 2 + key.at(c).bits(i) % (column_outputs - 2)) = 1;
  }
  return {{.noise = {0.13},
           .units = {256},
           .learning_rate = 0.005,
           .activation = Activation::silu,
           .loss = Loss::conditional,
           .tied = false,
           .depth = 3,
           .members = 6},
          {.network = network,
           .noise = {.max_level = 0.95F},
           .optimizer = Optimizer::adam,
           .weight_decay = 0.05,
           .average = 100},
          {Rows(std::move(inputs)), Rows(std::move(targets))}};
}

double microseconds_a_step(Work work, std::size_t batch, Precision precision, std::size_t count) {
  work.config.biases = true;
  work.config.init_scale = 1;
  work.setup.batch_size = batch;
  work.setup.precision = precision;
  add_layers(work.setup.network, work.config);
  std::vector<std::unique_ptr<Engine>> members(work.config.members);
  for (std::size_t k = 0; k < members.size(); ++k) {
    const Parameters start = initial_parameters(work.setup.network, work.config, k);
    members[k] = make_cuda_engine(gpu::open_gpu(), work.setup, initial_state(work.setup, start));
  }

  const std::vector<std::size_t> order = Key(0, Purpose::shuffle).permutation(row_count);
  std::vector<Step> steps(count);
  for (std::size_t n = 0; n < count; ++n)
    steps[n] = {n, std::span(order).subspan(n % (row_count / batch) * batch, batch),
                work.config.learning_rate, n + 1};
  const Objective objective{{0, work.config.units[0], work.config.noise[0]}};
  std::vector<double> losses(count);
  const auto timed_run = [&] {
    const auto start = std::chrono::steady_clock::now();
    // In turn, as the trainer has them.
    for (const auto& member : members) member->run(work.examples, objective, steps, losses);
    if (!std::isfinite(losses.back())) throw Error("the loss is not finite.");
    return seconds_since(start);
  };
  timed_run();  // The warm-up.
  return 1e6 * timed_run() / static_cast<double>(count);
}

}  // namespace
}  // namespace cda

int main() {
  using namespace cda;
  const Work pictures = paper();
  const Work rows = table();
  const Choices names = choices(Precision{});
  std::string work;
  std::string precision;
  for (std::size_t batch = 0, steps = 0; std::cin >> work >> batch >> precision >> steps;) {
    const auto index = std::ranges::find(names, precision) - names.begin();
    std::cout << microseconds_a_step(work == "paper" ? pictures : rows, batch, static_cast<Precision>(index),
                                     steps)
              << '\n'
              << std::flush;
  }
}
