// Prints the rows a second at which the CPU engine trains the network of torch_deep.py. No preset has its
// shape, so this drives the engine itself.

#include <iostream>
#include <string>

#include "core/clock.h"
#include "engine/engine.h"
#include "model/network.h"

namespace {

constexpr std::size_t row_count = 5120;
constexpr std::size_t batch = 256;

cda::Rows random_rows(std::size_t width) {
  cda::Matrix rows(row_count, width);
  const cda::Key key(width, cda::Purpose::noise);
  for (std::size_t i = 0; float& x : rows.values()) x = key.uniform(i++);
  return cda::Rows(std::move(rows));
}

}  // namespace

int main(int count, char** words) {
  using namespace cda;
  const double seconds = count > 1 ? std::stod(words[1]) : 3;
  const Config config{.units = {256},
                      .activation = Activation::silu,
                      .tied = false,
                      .biases = true,
                      .init_scale = 1,
                      .depth = 3};
  EngineSetup setup{.network = {.inputs = 200, .outputs = {{Loss::squared, 0, 500}}},
                    .optimizer = Optimizer::adam,
                    .weight_decay = 0.01,
                    .batch_size = batch};
  add_layers(setup.network, config);
  const auto engine =
      make_engine(setup, initial_state(setup, initial_parameters(setup.network, config, 0)), {});
  const Examples examples{random_rows(200), random_rows(500)};
  const std::vector<std::size_t> order = Key(0, Purpose::shuffle).permutation(row_count);

  std::vector<Step> steps(row_count / batch);
  std::vector<double> losses(steps.size());
  std::uint64_t taken = 0;
  const auto run_epoch = [&] {
    for (std::size_t i = 0; i < steps.size(); ++i, ++taken)
      steps[i] = {taken, std::span(order).subspan(i * batch, batch), 1e-3, taken + 1};
    engine->run(examples, {{0, 256, 0.2}}, steps, losses);
  };
  run_epoch();  // The warm-up.
  const auto start = std::chrono::steady_clock::now();
  while (seconds_since(start) < seconds) run_epoch();
  std::cout << static_cast<double>((taken - steps.size()) * batch) / seconds_since(start) << '\n';
}
