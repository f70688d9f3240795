#include "finetune/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cda/error.h"
#include "finetune/encoder.h"

namespace cda {
namespace {

constexpr std::array<std::string_view, 4> method_names{"auto", "modern", "paper", "probe"};
constexpr std::size_t most_finetuning_epochs = 1'000'000;
constexpr double largest_paper_rate = 0.00125;
constexpr int paper_rates = 5;

/// The epochs that make about `steps` steps.
std::size_t epochs_for(std::size_t steps, std::size_t rows, std::size_t batch_size, std::size_t least,
                       std::size_t most) {
  return std::clamp(steps / ((rows + batch_size - 1) / batch_size), least, most);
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
  const finetuning::EncoderShape shape(model);
  const auto units = static_cast<double>(shape.units);
  const auto inputs = static_cast<double>(shape.inputs);
  const std::size_t batch_size =
      std::min(options.batch_size.value_or(std::clamp<std::size_t>(rows / 16, 32, 256)), rows);
  // A table has few columns behind its many one-hot inputs: they drown in much noise, and soon overfit.
  const bool is_table = model.layers.front().config.loss == Loss::by_column;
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

template <class T>
void require_option(std::string_view name, const std::optional<T>& value, bool is_valid,
                    std::string_view advice) {
  if (value && !is_valid)
    throw InputError(fmt::format("fine-tuning's {} is {}. Give {}.", name, *value, advice));
}

}  // namespace

std::string_view to_string(FinetuneMethod method) {
  return method_names.at(static_cast<std::size_t>(method));
}

FinetuneMethod finetune_method(std::string_view name) {
  const auto found = std::ranges::find(method_names, name);
  if (found == method_names.end()) {
    throw InputError(fmt::format("fine-tuning has no method '{}'. Choose one of: {}.", name,
                                 fmt::join(method_names, ", ")));
  }
  return static_cast<FinetuneMethod>(found - method_names.begin());
}

void validate(const FinetuneOptions& options) {
  const auto& [method, epochs, batch_size, rate, encoder_rate, dropout, noise, validation, retrain, seed] =
      options;
  require_option("number of epochs", epochs, epochs >= 1U && epochs <= most_finetuning_epochs,
                 "1 to 1,000,000");
  require_option("batch size", batch_size, batch_size >= 1U, "1 or more");
  require_option("learning rate", rate, rate > 0 && rate < HUGE_VAL, "a finite number above 0");
  require_option("encoder rate", encoder_rate, encoder_rate >= 0 && encoder_rate < HUGE_VAL,
                 "a finite number, 0 or more");
  require_option("dropout", dropout, dropout >= 0 && dropout < 1, "a share from 0 to below 1");
  require_option("noise", noise, noise >= 0 && noise < HUGE_VAL, "a finite number, 0 or more");
  require_option("validation", validation, validation >= 0 && validation < 1, "a share from 0 to below 1");
  if (method == FinetuneMethod::probe &&
      (epochs || batch_size || rate || encoder_rate || dropout || noise || validation)) {
    throw InputError(
        "the probe has no epochs, batch size, rates, dropout, noise or validation share. Leave them out, or "
        "fine-tune.");
  }
}

finetuning::Plan finetuning::make_plan(const FinetuneOptions& options, const Model& model, std::size_t rows) {
  const bool is_paper = options.method == FinetuneMethod::automatic
                            ? model.layers.front().config.preset == Preset::paper
                            : options.method == FinetuneMethod::paper;
  return {is_paper ? paper_runs(options, rows) : std::vector{modern_run(options, model, rows)},
          options.validation.value_or(rows < 10'000 ? 0.2 : 0.1)};
}

}  // namespace cda
