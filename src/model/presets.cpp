#include <algorithm>
#include <cmath>

#include "model/config.h"
#include "model/option_table.h"

namespace cda {
namespace {

constexpr std::size_t wide = 100;  // Columns from which principal components pay.
constexpr std::size_t steps_in_a_stage = 3000;

/// A preset before it meets the caller's choice of blocks.
struct Recipe {
  Config config;  ///< Its `units` are the blocks' shares.
  std::size_t total_units = 0;
  std::size_t least_epochs = 2;
};

std::size_t batch_size_for(const Circumstances& data) {
  return std::clamp<std::size_t>(data.rows / 16, 32, 256);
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
  const std::size_t most = data.below != nullptr ? 128 : 384;
  const std::size_t components = std::min({data.width, std::max<std::size_t>(data.rows / 2, 16), most});
  const std::size_t units_for_a_component = data.below != nullptr ? 16 : 8;
  return {.config = {.noise = {0.8, 0.3},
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
              std::clamp<std::size_t>(std::min(units_for_a_component * components, data.rows), 64, 2000)};
}

Recipe table(const Circumstances& data) {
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
          .total_units = std::clamp<std::size_t>(std::min(16 * data.width, data.rows / 2), 32, 512)};
}

Recipe recipe_for(const Options& options, const Circumstances& data) {
  if (data.start != nullptr) {
    Recipe recipe{*data.start, total_units(*data.start)};
    recipe.config.validation = 0;
    if (recipe.config.schedule == Schedule::scheduled)
      recipe.config.units.assign(recipe.config.noise.size(), 1);
    return recipe;
  }
  Preset preset = options.preset.value_or(Preset::automatic);
  if (preset == Preset::automatic && data.below != nullptr) preset = data.below->preset;
  if (preset == Preset::automatic)
    preset = data.are_images || data.width >= wide ? Preset::fast : Preset::table;

  Recipe recipe = preset == Preset::paper ? paper(data) : preset == Preset::fast ? fast(data) : table(data);
  Config& config = recipe.config;
  config.preset = preset;
  config.momentum = 0.9;
  config.init_scale = 1;
  // A model is often shared, so it holds rows only where they are pictures for the report.
  config.examples = data.are_images || (data.width >= wide && data.are_pixels) ? 10 : 0;
  if (data.have_targets) {  // The rows bring their own noise, which need be neither symmetric nor centred.
    for (double& level : config.noise) level /= 4;
    if (preset == Preset::fast) {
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
  if (options.loss == Loss::cross_entropy) {  // It needs the values as they are, in [0, 1].
    preset.standardize = preset.even_contrast = false;
    preset.components = 0;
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
    config.epochs.assign(levels, std::clamp<std::size_t>(steps_in_a_stage / steps, recipe.least_epochs, 150));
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
  const std::size_t every = data.have_labels ? std::clamp<std::size_t>(longest / 5, 1, 50) : 1;
  config.validate_every = options.validate_every.value_or(validates ? every : 1);
  config.early_stopping = options.early_stopping.value_or(validates);
  // A ramp's best epochs are its last, whatever came before.
  config.patience = options.patience.value_or(config.rate_schedule == RateSchedule::ramp ? 0 : 10);
  config.retrain = options.retrain.value_or(config.early_stopping && !data.have_validation_rows);
}

}  // namespace

Circumstances Circumstances::of(const Rows& rows) {
  const bool are_pixels = looks_like_pixels(rows);
  return {rows.count(), rows.width(), rows.image() && are_pixels, are_pixels};
}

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
  validate(config, data);
  return config;
}

}  // namespace cda
