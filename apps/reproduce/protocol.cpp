#include "reproduce/protocol.h"

#include <fmt/format.h>

#include <map>

#include "cda/error.h"
#include "core/text.h"

namespace cda {
namespace {

constexpr std::size_t most_seeds = 100;

/// Section 4.1 of the paper, which doesn't give the length of a turn.
Protocol of_the_paper() {
  return {.units = 2000,
          .more_units = 4000,
          .first_epochs = 2000,
          .later_epochs = 500,
          .turn_epochs = 500,
          .validate_every = 50,
          .grid = {.rates = {0.01, 0.02, 0.04}},
          .concatenated_levels = {0.1, 0.2, 0.3, 0.4, 0.5},
          .four_levels = {0.4, 0.3, 0.2, 0.1},
          .two_levels = {0.4, 0.1},
          .finetune_epochs = 2000,
          .finetune_rates = {0.00125, 0.00125 / 2, 0.00125 / 4, 0.00125 / 8, 0.00125 / 16}};
}

/// Section 4.2.
Protocol on_norb(Protocol protocol) {
  protocol.units = protocol.more_units = 1000;
  if (protocol.preset == Preset::paper)
    protocol.grid = {.levels = {0.4, 0.3, 0.2, 0.1}, .rates = {0.005, 0.01, 0.02}};
  return protocol;
}

/// The preset's own rate and epochs, with Gaussian levels around its own.
Protocol with_fast_preset(Protocol protocol) {
  protocol.preset = Preset::fast;
  protocol.first_epochs = protocol.later_epochs = 10;
  protocol.turn_epochs = 1;
  protocol.validate_every = 5;
  protocol.grid = {.levels = {1.1, 0.9, 0.7, 0.5, 0.3, 0.1}, .rates = {3e-3}};
  protocol.concatenated_levels = {0.1, 0.3, 0.5, 0.7, 0.9};
  protocol.four_levels = {0.7, 0.5, 0.3, 0.1};
  protocol.two_levels = {0.7, 0.3};
  protocol.finetune_epochs = 25;
  protocol.finetune_rates = {std::nullopt};
  return protocol;
}

/// The loss is a sum over inputs, so fewer of them give weaker gradients and call for higher rates.
Protocol made_small(Protocol protocol) {
  protocol.shrinking = 4;
  protocol.units /= 10;
  protocol.more_units /= 10;
  if (protocol.preset != Preset::paper) return protocol;
  protocol.most_rows = 25'000;
  protocol.first_epochs = 200;
  protocol.later_epochs = protocol.turn_epochs = 50;
  protocol.validate_every = 25;
  protocol.grid.rates = {0.2};
  protocol.finetune_epochs = 100;
  protocol.finetune_rates = {0.02, 0.005};
  return protocol;
}

Protocol made_tiny(Protocol protocol) {
  protocol.shrinking = 8;
  protocol.most_rows = 200;
  protocol.units = 16;
  protocol.more_units = 24;
  protocol.first_epochs = protocol.later_epochs = protocol.finetune_epochs = 2;
  protocol.turn_epochs = protocol.validate_every = 1;
  return protocol;
}

}  // namespace

Protocol protocol_for(const Experiment& experiment, const ReproductionOptions& options) {
  if (options.preset != Preset::paper && options.preset != Preset::fast)
    throw InputError("the experiments take the preset paper or fast.");
  if (options.seeds == 0 || options.seeds > most_seeds)
    throw InputError(fmt::format("there are {} seeds. Give from 1 to {}.", options.seeds, most_seeds));
  Protocol protocol = of_the_paper();
  if (options.preset == Preset::fast) protocol = with_fast_preset(protocol);
  if (experiment.named_set == "norb") protocol = on_norb(protocol);
  if (options.scale == ExperimentScale::small) protocol = made_small(protocol);
  if (options.scale == ExperimentScale::tiny) protocol = made_tiny(protocol);
  return protocol;
}

void set_option(ReproductionOptions& options, std::string_view name, std::string_view text) {
  const auto refusal = [&](std::string_view choices) {
    return InputError(fmt::format("the option {} takes {}, not '{}'.", name, choices, text));
  };
  if (name == "scale") {
    using enum ExperimentScale;
    const std::map<std::string_view, ExperimentScale> scales{
        {"full", full}, {"small", small}, {"tiny", tiny}};
    if (!scales.contains(text)) throw refusal("full, small or tiny");
    options.scale = scales.at(text);
  } else if (name == "preset") {
    if (text != "paper" && text != "fast") throw refusal("paper or fast");
    options.preset = text == "paper" ? Preset::paper : Preset::fast;
  } else if (name == "seeds") {
    const std::optional<std::size_t> seeds = parse_number<std::size_t>(text);
    if (!seeds) throw refusal("a whole number");
    options.seeds = *seeds;
  } else {
    throw InputError(fmt::format("an experiment has no option '{}'. It has scale, preset and seeds.", name));
  }
}

}  // namespace cda
