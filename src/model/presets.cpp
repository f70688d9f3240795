#include <algorithm>
#include <cmath>

#include "model/config.h"
#include "model/option_table.h"

namespace cda {
namespace {

// Columns from which principal components pay.
constexpr std::size_t wide = 256;
constexpr std::size_t least_pixels = 100;

/// A preset before it meets the caller's choice of blocks.
struct Recipe {
  Config config;  ///< Its `units` are the blocks' shares.
  std::size_t total_units = 0;
  std::size_t least_epochs = 2;
  std::size_t steps_in_a_stage = 3000;
};

std::size_t batch_size_for(const Circumstances& data) {
  return std::min(std::clamp<std::size_t>(data.rows / 16, 32, 256),
                  std::max<std::size_t>(4'000'000 / data.width, 16));
}

std::size_t components_for(const Circumstances& data, std::size_t most) {
  return std::min({data.width, std::max<std::size_t>(data.rows / 2, 16), most});
}

Recipe paper(const Circumstances& data) {
  return {.config = {.noise = {0.3, 0.2, 0.1},
                     .units = {1, 1, 2},
                     .corruption = Corruption::mask,
                     .batch_size = 20,
                     .learning_rate = 0.02,
                     .precision = Precision::float32,
                     .activation = Activation::sigmoid,
                     .loss = Loss::cross_entropy,
                     .tied = true,
                     .biases = true,
                     .optimizer = Optimizer::sgd,
                     .rate_schedule = RateSchedule::constant,
                     .init = Init::glorot},
          .total_units = std::clamp<std::size_t>(4 * data.width, 64, 2000),
          .least_epochs = 10};
}

Recipe fast(const Circumstances& data) {
  const std::size_t components = components_for(data, data.below != nullptr ? 128 : 448);
  const std::size_t units_for_a_component = data.below != nullptr ? 16 : 8;
  return {.config = {.noise = {0.7, 0.3},
                     .units = {7, 13},
                     .corruption = Corruption::gaussian,
                     .batch_size = batch_size_for(data),
                     .learning_rate = 3e-3,
                     .activation = Activation::thresholded,
                     .loss = Loss::squared,
                     .tied = true,
                     .biases = false,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::fan_in,
                     .standardize = !data.are_pixels && data.below == nullptr,
                     .components = components,
                     // In a narrow row, the length is much of the information.
                     .even_contrast = data.width >= 32},
          .total_units =
              std::clamp<std::size_t>(std::min(units_for_a_component * components, data.rows), 64, 2000),
          .steps_in_a_stage = 2000};
}

/// A wider `fast`, under a second layer that learns how the strengths of its responses go together, with each
/// other and with the leading components.
Recipe best(const Circumstances& data) {
  Recipe recipe = fast(data);
  Config& config = recipe.config;
  config.components = components_for(data, data.below == nullptr ? 512 : 96);
  if (data.below == nullptr) {
    config.relay = 0.5;
  } else {
    recipe.total_units = std::clamp<std::size_t>(std::min(42 * config.components, data.rows), 64, 4000);
    recipe.steps_in_a_stage = 1000;
  }
  return recipe;
}

/// Untied rectifiers on standardised numbers: what `table` and `counts` come to without their own losses.
Recipe plain_numbers(const Circumstances& data) {
  return {.config = {.noise = {0.6, 0.2},
                     .units = {1, 1},
                     .corruption = Corruption::gaussian,
                     .batch_size = batch_size_for(data),
                     .learning_rate = 3e-3,
                     .activation = Activation::rectifier,
                     .loss = Loss::squared,
                     .tied = false,
                     .biases = true,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::glorot,
                     .standardize = true},
          .total_units = std::clamp<std::size_t>(std::min(48 * data.width, data.rows / 2), 32, 512)};
}

Recipe table(const Circumstances& data) {
  Recipe recipe = plain_numbers(data);
  recipe.total_units = std::clamp<std::size_t>(std::min(80 * data.width, data.rows / 2), 32, 1024);
  recipe.config.learning_rate = recipe.total_units > 512 ? 1e-3 : 3e-3;
  recipe.config.noise = {0.4, 0.15};
  recipe.config.corruption = Corruption::mask;
  recipe.config.loss = Loss::by_column;
  recipe.config.standardize = false;
  return recipe;
}

Recipe counts(const Circumstances& data) {
  Recipe recipe = table(data);
  recipe.config.noise = {0.7, 0.4};
  recipe.config.loss = Loss::multinomial;
  recipe.config.learning_rate = 2e-3;
  recipe.steps_in_a_stage = 1200;
  recipe.total_units =
      std::clamp<std::size_t>(std::min(4 * data.width, data.rows), 32, data.width > 50'000 ? 128 : 256);
  return recipe;
}

Preset preset_for(const Circumstances& data) {
  if (data.below != nullptr) return data.below->preset;
  if (data.have_categories || data.have_gaps) return Preset::table;
  if (data.are_counts) return Preset::counts;
  return data.are_images || data.width >= (data.are_pixels ? least_pixels : wide) ? Preset::fast
                                                                                  : Preset::table;
}

Recipe recipe_of(Preset preset, const Options& options, const Circumstances& data) {
  if (preset == Preset::paper) return paper(data);
  if (preset == Preset::fast) return fast(data);
  if (preset == Preset::best) return best(data);
  const bool asks_for_plain = options.loss == Loss::squared || options.loss == Loss::cross_entropy ||
                              options.standardize == true || options.components > 0 ||
                              options.even_contrast == true;
  const bool restores_numbers =
      data.have_targets && preset == Preset::table && !data.have_categories && !data.have_gaps;
  if (asks_for_plain || restores_numbers || data.below != nullptr) return plain_numbers(data);
  return preset == Preset::table ? table(data) : counts(data);
}

Recipe recipe_for(const Options& options, const Circumstances& data) {
  if (data.start != nullptr) {
    Recipe recipe{*data.start, total_units(*data.start)};
    recipe.steps_in_a_stage = recipe_of(data.start->preset, options, data).steps_in_a_stage;
    recipe.config.validation = 0;
    if (recipe.config.schedule == Schedule::scheduled)
      recipe.config.units.assign(recipe.config.noise.size(), 1);
    return recipe;
  }
  Preset preset = options.preset.value_or(Preset::automatic);
  if (preset == Preset::automatic) preset = preset_for(data);
  Recipe recipe = recipe_of(preset, options, data);
  Config& config = recipe.config;
  config.preset = preset;
  config.detector = preset == Preset::table && data.below == nullptr;
  config.momentum = 0.9;
  config.init_scale = 1;
  // A model is often shared, so it holds rows only where they are pictures for the report.
  config.examples = data.are_images || (preset != Preset::table && preset != Preset::counts &&
                                        data.width >= least_pixels && data.are_pixels)
                        ? 10
                        : 0;
  if (const Loss loss = options.loss.value_or(config.loss); loss == Loss::by_column) {
    config.bins = std::clamp<std::size_t>(std::min(data.rows / 50, 2000 / data.width), 1, 32);
  } else if (loss == Loss::multinomial) {
    config.size_factors = data.typical_total >= 100;  // In a short row, the total is mostly chance.
    config.validate_by =
        options.validation || data.have_validation_rows ? ValidateBy::error : ValidateBy::loss;
    // Counts have many weights for few non-zeros, and soon overfit.
    if (!options.epochs && !data.have_validation_rows && data.rows >= 50) config.validation = 0.1;
  }
  if (data.have_targets) {  // The rows bring their own noise, which need be neither symmetric nor centred.
    for (double& level : config.noise) level /= 4;
    if (preset == Preset::fast || preset == Preset::best) {
      config.activation = Activation::rectifier;
      config.tied = false;
      config.biases = true;
      config.even_contrast = false;
    }
  }
  return recipe;
}

/// Moves the preset's other choices along with those that the caller changes.
void follow(const Options& options, Config& preset) {
  if (options.loss && options.loss != Loss::squared) {  // The others need the values as they are.
    preset.standardize = preset.even_contrast = false;
    preset.components = 0;
    preset.relay = 0;
  }
  if (preset.corruption == Corruption::gaussian &&
      options.corruption.value_or(preset.corruption) != preset.corruption) {
    preset.noise = {0.4, 0.15};
  }
  if (options.optimizer == Optimizer::adam && preset.optimizer != Optimizer::adam)
    preset.learning_rate = 1e-3;
  // The squared error is steeper than cross-entropy, and plain SGD has nothing to make up for it.
  if (options.loss == Loss::squared && preset.loss != Loss::squared && options.optimizer != Optimizer::adam)
    preset.learning_rate /= 20;
  if (options.optimizer == Optimizer::momentum && preset.optimizer != Optimizer::momentum)
    preset.learning_rate /= 10;
}

/// `count` levels at even steps from the first of `levels` to the last.
std::vector<double> spread_levels(const std::vector<double>& levels, std::size_t count) {
  if (count == 1) return {std::round(500 * (levels.front() + levels.back())) / 1000};
  std::vector<double> spread(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(count - 1);
    spread[i] = std::round(1000 * std::lerp(levels.front(), levels.back(), along)) / 1000;
  }
  return spread;
}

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
void fill_epochs(const Options& options, const Recipe& recipe, std::size_t rows, Config& config) {
  const std::size_t levels = config.noise.size();
  if (!options.epochs) {
    const std::size_t batch = std::clamp<std::size_t>(config.batch_size, 1, rows);
    const std::size_t steps = (rows + batch - 1) / batch;
    config.epochs.assign(levels,
                         std::clamp<std::size_t>(recipe.steps_in_a_stage / steps, recipe.least_epochs, 150));
  }
  const std::size_t stages = stage_count(config.schedule, levels);
  if (config.epochs.size() == 1) config.epochs.resize(stages, config.epochs.front());
  if (stages == 1 && config.epochs.size() == levels) {
    config.epochs = {std::accumulate(config.epochs.begin(), config.epochs.end(), std::size_t{0})};
  }
}

void fill_validation(const Options& options, const Circumstances& data, Config& config) {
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

/// P-values need rows that the network never learnt from. Given epochs, training takes all rows.
std::size_t rows_to_hold_out(const Options& options, const Circumstances& data, const Config& config) {
  const bool has_unseen_rows =
      config.detector || ((config.validation > 0 || data.have_validation_rows) && !config.retrain);
  const bool is_default_run =
      !options.epochs && config.preset != Preset::paper && data.below == nullptr && data.start == nullptr;
  return is_default_run && !has_unseen_rows && data.rows >= 200 ? std::min<std::size_t>(data.rows / 10, 500)
                                                                : 0;
}

}  // namespace

std::vector<std::size_t> split_units(std::size_t total, std::vector<std::size_t> shares) {
  std::size_t shares_left = std::accumulate(shares.begin(), shares.end(), std::size_t{0});
  for (std::size_t& part : shares) {
    const std::size_t share = part;
    part = std::min(total, std::max<std::size_t>(total * share / shares_left, 1));
    total -= part;
    shares_left -= share;
  }
  return shares;
}

Config overridden(Config config, const Options& options) {
  for_each_option(
      [](const char*, const char*, auto& field, const auto& given) { field = given.value_or(field); }, config,
      options);
  return config;
}

Config resolve(const Options& options, const Circumstances& data) {
  Recipe recipe = recipe_for(options, data);
  follow(options, recipe.config);
  Config config = overridden(recipe.config, options);
  if (config.preset == Preset::automatic) config.preset = recipe.config.preset;
  config.components = std::min(config.components, data.width);
  fill_blocks(options, recipe, config);
  fill_epochs(options, recipe, data.rows, config);
  fill_validation(options, data, config);
  config.held_out = options.held_out.value_or(rows_to_hold_out(options, data, config));
  validate(config, data);
  return config;
}

}  // namespace cda
