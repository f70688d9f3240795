// `gpu_check` holds the CUDA engine against the reference, and `gpu_check BATCH PRECISION` prints the rows a
// second of the paper's step. It needs none of the library's other dependencies.

#include <algorithm>
#include <chrono>
#include <iostream>

#include "engine/comparison.h"
#include "engine/cuda/cuda_engine.h"
#include "engine/cuda/open.h"
#include "model/network.h"
#include "model/option_table.h"

namespace cda {
namespace {

std::unique_ptr<Engine> on_gpu(const EngineSetup& setup, const EngineState& state) {
  return make_cuda_engine(gpu::open_gpu(), setup, state);
}

bool passes() {
  std::vector precisions{Precision::float32};
  if (gpu::open_gpu()->has_short_formats())
    precisions.insert(precisions.end(), {Precision::tf32, Precision::bf16});
  bool passed = true;
  for (const Precision precision : precisions) {
    for (Scenario& scenario : scenarios()) {
      scenario.setup.precision = precision;
      const CheckCase result = compare_with_reference(scenario, on_gpu);
      std::cout << (result.passed ? "ok      " : "FAILED  ") << result.name << ": " << result.difference
                << "\n";
      passed = passed && result.passed;
    }
  }
  return passed;
}

double rows_a_second(std::size_t batch, Precision precision) {
  constexpr std::size_t inputs = 3072;
  constexpr std::size_t units = 2000;
  constexpr std::size_t batches = 50;
  const Key key(0, Purpose::shuffle);
  std::vector<std::uint8_t> pixels(batches * batch * inputs);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(key.bits(i));
  const Rows rows = Rows(pixels, inputs).divided_by(255);
  const Config config{.units = {units}, .tied = true, .biases = true, .init_scale = 1, .depth = 1};
  Network network{.inputs = inputs, .outputs = {{Loss::cross_entropy, 0, inputs}}};
  add_layers(network, config);

  const std::vector<std::size_t> order = key.permutation(rows.count());
  std::vector<Step> steps;
  for (std::size_t n = 0; n < 1000; ++n)
    steps.push_back({n, std::span(order).subspan(n % batches * batch, batch), 0.02});
  std::vector<double> losses(steps.size());
  const auto engine = on_gpu({.network = network, .precision = precision, .batch_size = batch},
                             {initial_parameters(network, config, 0)});
  const auto timed_run = [&] {
    const auto start = std::chrono::steady_clock::now();
    engine->run({rows, rows}, {{0, units, 0.2}}, steps, losses);  // It returns once the GPU is done.
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  timed_run();
  return static_cast<double>(steps.size() * batch) / timed_run();
}

int run(const std::vector<std::string>& words) {
  if (words.empty()) return passes() ? 0 : 1;
  const Choices names = choices(Precision{});
  const auto name = std::ranges::find(names, words.back());
  if (words.size() != 2 || name == names.end())
    throw InputError("give nothing, or a batch size and a precision.");
  std::cout << rows_a_second(std::stoul(words[0]), static_cast<Precision>(name - names.begin())) << "\n";
  return 0;
}

}  // namespace
}  // namespace cda

int main(int count, char** words) {
  try {
    return cda::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::cerr << "gpu_check: " << error.what() << "\n";
    return 2;
  }
}
