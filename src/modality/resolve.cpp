// From a preset and the caller's options to a whole config.

#include <algorithm>
#include <cmath>

#include "core/chunks.h"
#include "modality/presets.h"
#include "model/option_table.h"

namespace cda {
namespace {

/// Settles the number of blocks from whichever list the caller gave, and fills in the other lists.
void fill_blocks(const Options& options, const Recipe& recipe, Config& config) {
  const bool one_block = config.schedule == Schedule::scheduled;
  const bool units_are_total = options.units && (one_block || (!options.noise && options.units->size() == 1));
  const std::size_t total = units_are_total ? total_units(config) : recipe.total_units;
  std::size_t blocks = std::clamp<std::size_t>(total, 1, recipe.config.noise.size());
  if (options.epochs && options.epochs->size() > 1) blocks = options.epochs->size();
  if (options.units && !units_are_total) blocks = options.units->size();
  if (options.noise) blocks = options.noise->size();

  const bool as_in_preset = blocks == recipe.config.noise.size();
  if (!options.noise && !as_in_preset) config.noise = spread_levels(recipe.config.noise, blocks);
  if (one_block) {
    config.units = {total};
  } else if (!options.units || units_are_total) {
    config.units =
        split_units(total, as_in_preset ? recipe.config.units : std::vector<std::size_t>(blocks, 1));
  }
}

/// A schedule of one stage takes the sum of the cascade's epochs, so that it gets as many updates.
void fill_epochs(const Options& options, const Recipe& recipe, const DataSummary& data, Config& config) {
  const std::size_t levels = config.noise.size();
  if (!options.epochs && data.resumed == nullptr) {
    const std::size_t batch = std::clamp<std::size_t>(config.batch_size, 1, data.rows);
    const std::size_t steps = divide_up(data.rows, batch);
    config.epochs.assign(levels, std::clamp<std::size_t>(recipe.steps_in_a_stage / steps, recipe.least_epochs,
                                                         recipe.most_epochs));
  }
  const std::size_t stages = stage_count(config.schedule, levels);
  if (config.epochs.size() == 1) config.epochs.resize(stages, config.epochs.front());
  if (stages == 1 && config.epochs.size() == levels) {
    config.epochs = {std::accumulate(config.epochs.begin(), config.epochs.end(), std::size_t{0})};
  }
}

void fill_validation(const Options& options, const DataSummary& data, Config& config) {
  const bool validates = config.validation > 0 || data.have_validation_rows;
  const std::size_t longest = config.epochs.empty() ? 0 : std::ranges::max(config.epochs);
  // A probe costs several epochs; the paper fitted one every 50.
  const std::size_t every = data.have_labels && config.validate_by == ValidateBy::error
                                ? std::clamp<std::size_t>(longest / 5, 1, 50)
                                : 1;
  config.validate_every = options.validate_every.value_or(validates ? every : 1);
  config.early_stopping = options.early_stopping.value_or(validates);
  // A ramp's best epochs are its last, whatever came before.
  const std::size_t round_of_turns =
      config.schedule == Schedule::alternating ? config.units.size() * config.switch_every : 0;
  config.patience =
      options.patience.value_or(config.rate_schedule == RateSchedule::ramp
                                    ? 0
                                    : 10 + round_of_turns / std::max<std::size_t>(config.validate_every, 1));
  config.retrain = options.retrain.value_or(config.early_stopping && !data.have_validation_rows);
}

/// Members validate on their own folds, so no row is lost, and there is nothing to retrain on.
void fill_cross_validation(const Options& options, const DataSummary& data, Config& config) {
  const std::size_t steps_between_validations = std::clamp<std::size_t>(data.rows / 80, 30, 100);
  config.validate_every = options.validate_every.value_or(divide_up(
      steps_between_validations, divide_up(data.rows, std::max<std::size_t>(config.batch_size, 1))));
  config.early_stopping = options.early_stopping.value_or(true);
  config.patience = options.patience.value_or(options.epochs ? 0 : 5);
  config.retrain = options.retrain.value_or(false);
}

/// P-values need rows that the network never learnt from. The paper trains on all.
std::size_t rows_to_hold_out(const DataSummary& data, const Config& config) {
  if (data.resumed != nullptr) return data.resumed->held_out;
  const bool has_unseen_rows = config.detector || config.cross_validate ||
                               ((config.validation > 0 || data.have_validation_rows) && !config.retrain);
  const bool is_fresh_run = config.preset != Preset::paper && data.below == nullptr && data.start == nullptr;
  return is_fresh_run && !has_unseen_rows && data.rows >= 200 ? std::min<std::size_t>(data.rows / 10, 500)
                                                              : 0;
}

}  // namespace

Config resolve(const Options& options, const DataSummary& data) {
  const Recipe recipe = recipe_for(options, data);
  Config config = overridden(recipe.config, options);
  if (config.preset == Preset::automatic) config.preset = recipe.config.preset;
  config.components = std::min(config.components, data.width);
  fill_blocks(options, recipe, config);
  fill_epochs(options, recipe, data, config);
  const bool validates_on_folds =
      config.cross_validate && config.validation == 0 && !data.have_validation_rows;
  (validates_on_folds ? fill_cross_validation : fill_validation)(options, data, config);
  config.held_out = options.held_out.value_or(rows_to_hold_out(data, config));
  validate(config, data);
  return config;
}

}  // namespace cda
