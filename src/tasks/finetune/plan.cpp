#include "tasks/finetune/plan.h"

#include <algorithm>
#include <cmath>

#include "core/chunks.h"
#include "tasks/finetune/encoder.h"

namespace cda {
namespace {

constexpr double largest_paper_rate = 0.00125;
constexpr int paper_rates = 5;

/// The epochs that make about `steps` steps.
std::size_t epochs_for(std::size_t steps, std::size_t rows, std::size_t batch_size, std::size_t least,
                       std::size_t most) {
  return std::clamp(steps / divide_up(rows, batch_size), least, most);
}

// Section 4.1: the rates 0.00125 · 2⁻ᵏ for k from 0 to 4, the same for all parameters.
std::vector<FinetuneRun> paper_runs(const FinetuneOptions& options, std::size_t rows) {
  const std::size_t batch_size = std::min(options.batch_size.value_or(20), rows);
  std::vector<FinetuneRun> runs;
  for (int k = 0; k < (options.learning_rate ? 1 : paper_rates); ++k) {
    const double rate = options.learning_rate.value_or(std::ldexp(largest_paper_rate, -k));
    runs.push_back({.method = FinetuneMethod::paper,
                    .epochs = options.epochs.value_or(epochs_for(20'000, rows, batch_size, 10, 200)),
                    .batch_size = batch_size,
                    .learning_rate = rate,
                    .encoder_rate = options.encoder_rate.value_or(rate),
                    .dropout = options.dropout.value_or(0),
                    .noise = options.noise.value_or(0)});
  }
  return runs;
}

// Adam moves each weight by about its rate, and so a sum over n inputs by about rate · √n.
// The more inputs and units there are, the more of them can stand in for one that is noisy or dropped.
FinetuneRun modern_run(const FinetuneOptions& options, const Model& model, std::size_t rows) {
  const Network encoder = finetuning::encoder_network(model);
  const auto units = static_cast<double>(encoder.units());
  const auto inputs = static_cast<double>(encoder.inputs);
  const std::size_t batch_size =
      std::min(options.batch_size.value_or(std::clamp<std::size_t>(rows / 16, 32, 256)), rows);
  // A table has few columns behind its many one-hot inputs: they drown in much noise, and soon overfit.
  const bool is_table = !model.layers.front().network.fields.empty();
  const double caution = std::min(1.0, 2000 / units);  // More units than these soon learn the rows by heart.
  return {.method = FinetuneMethod::modern,
          .epochs = options.epochs.value_or(is_table ? epochs_for(1000, rows, batch_size, 8, 200)
                                                     : epochs_for(5000, rows, batch_size, 20, 200)),
          .batch_size = batch_size,
          .learning_rate = options.learning_rate.value_or(caution * 0.1 / std::sqrt(units)),
          .encoder_rate = options.encoder_rate.value_or(caution * 0.015 / std::sqrt(inputs)),
          .dropout = options.dropout.value_or(std::min(0.5, units / 500)),
          .noise = options.noise.value_or(std::min(is_table ? 0.2 : 0.5, 0.1 * std::cbrt(inputs)))};
}

}  // namespace

FinetuneRun finetuning::ensemble_run(const FinetuneOptions& options, const Model& model, std::size_t rows) {
  FinetuneRun run = modern_run(options, model, rows);
  if (model.layers.front().config.loss == Loss::conditional) {
    run.batch_size = std::min<std::size_t>(options.batch_size.value_or(rows < 3000 ? 32 : 128), rows);
    run.epochs = options.epochs.value_or(epochs_for(3000, rows, run.batch_size, 2, 500));
    run.learning_rate = options.learning_rate.value_or(4e-3);
    run.encoder_rate = options.encoder_rate.value_or(4e-3);
    run.dropout = options.dropout.value_or(0.1);
    run.noise = options.noise.value_or(0);
  }
  if (options.method != FinetuneMethod::probe) return run;
  run.method = FinetuneMethod::probe;
  run.encoder_rate = 0;
  return run;
}

finetuning::Plan finetuning::make_plan(const FinetuneOptions& options, const Model& model, std::size_t rows) {
  const bool is_paper = options.method == FinetuneMethod::automatic
                            ? model.layers.front().config.preset == Preset::paper
                            : options.method == FinetuneMethod::paper;
  return {is_paper ? paper_runs(options, rows) : std::vector{modern_run(options, model, rows)},
          options.validation.value_or(rows < 10'000 ? 0.2 : 0.1)};
}

}  // namespace cda
