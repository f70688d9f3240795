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

std::size_t batch_size_for(const Rows& rows) {
  return std::clamp<std::size_t>(rows.count() / 16, 32, 256);
}

Recipe paper(const Rows& rows) {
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
          .total_units = std::clamp<std::size_t>(4 * rows.width(), 64, 2000),
          .least_epochs = 10};
}

Recipe fast(const Rows& rows) {
  const std::size_t components = std::min({rows.width(), std::max<std::size_t>(rows.count() / 2, 16), 384UL});
  return {.config = {.noise = {0.8, 0.3},
                     .units = {7, 13},
                     .corruption = Corruption::gaussian,
                     .batch_size = batch_size_for(rows),
                     .learning_rate = 3e-3,
                     .activation = Activation::thresholded,
                     .loss = Loss::squared,
                     .tied = true,
                     .biases = false,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::fan_in,
                     .standardize = !looks_like_pixels(rows),
                     .components = components,
                     // In a narrow row, the length is much of the information.
                     .even_contrast = rows.width() >= 32},
          .total_units = std::clamp<std::size_t>(std::min(8 * components, rows.count()), 64, 2000)};
}

Recipe table(const Rows& rows) {
  return {.config = {.noise = {0.6, 0.2},
                     .units = {1, 1},
                     .corruption = Corruption::gaussian,
                     .batch_size = batch_size_for(rows),
                     .learning_rate = 3e-3,
                     .activation = Activation::rectifier,
                     .loss = Loss::squared,
                     .tied = false,
                     .biases = true,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::glorot,
                     .standardize = true},
          .total_units = std::clamp<std::size_t>(std::min(16 * rows.width(), rows.count() / 2), 32, 512)};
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
  if (options.optimizer == Optimizer::momentum) preset.learning_rate /= 10;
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

/// Splits `total` in the ratio of `shares`, rounding so that the total is kept and no part is empty.
std::vector<std::size_t> split(std::size_t total, std::vector<std::size_t> shares) {
  std::size_t shares_left = std::accumulate(shares.begin(), shares.end(), std::size_t{0});
  for (std::size_t& part : shares) {
    const std::size_t share = part;
    part = std::min(total, std::max<std::size_t>(total * share / shares_left, 1));
    total -= part;
    shares_left -= share;
  }
  return shares;
}

/// Settles the number of blocks from whichever list the caller gave, and fills in the other lists.
void fill_blocks(const Options& options, const Recipe& recipe, Config& config) {
  const bool units_are_total = !options.noise && options.units && options.units->size() == 1;
  const std::size_t total = units_are_total ? options.units->front() : recipe.total_units;
  std::size_t blocks = std::clamp<std::size_t>(total, 1, recipe.config.noise.size());
  if (options.epochs && options.epochs->size() > 1) blocks = options.epochs->size();
  if (options.units && !units_are_total) blocks = options.units->size();
  if (options.noise) blocks = options.noise->size();

  const bool as_in_preset = blocks == recipe.config.noise.size();
  if (!options.noise && !as_in_preset) config.noise = spread_levels(recipe.config.noise, blocks);
  if (!options.units || units_are_total) {
    config.units = split(total, as_in_preset ? recipe.config.units : std::vector<std::size_t>(blocks, 1));
  }
}

}  // namespace

bool looks_like_pixels(const Rows& rows) {
  const ValueRange range = rows.range();
  return rows.image() || (range.min >= 0 && range.max <= (range.whole ? 255 : 1));
}

Config overridden(Config config, const Options& options) {
  for_each_option(
      [](const char*, const char*, auto& field, const auto& given) { field = given.value_or(field); }, config,
      options);
  return config;
}

Config resolve(const Options& options, const Rows& rows) {
  Preset preset = options.preset.value_or(Preset::automatic);
  if (preset == Preset::automatic)
    preset = rows.image() || rows.width() >= wide ? Preset::fast : Preset::table;

  Recipe recipe = preset == Preset::paper ? paper(rows) : preset == Preset::fast ? fast(rows) : table(rows);
  recipe.config.momentum = 0.9;
  recipe.config.init_scale = 1;
  // A model is often shared, so it holds rows only where they are pictures for the report.
  recipe.config.examples = rows.image() || (rows.width() >= wide && looks_like_pixels(rows)) ? 10 : 0;
  follow(options, recipe.config);

  Config config = overridden(recipe.config, options);
  config.preset = preset;
  config.components = std::min(config.components, rows.width());
  fill_blocks(options, recipe, config);
  if (!options.epochs) {
    const std::size_t batch = std::clamp<std::size_t>(config.batch_size, 1, rows.count());
    const std::size_t steps = (rows.count() + batch - 1) / batch;
    config.epochs = {std::clamp<std::size_t>(steps_in_a_stage / steps, recipe.least_epochs, 150)};
  }
  if (config.epochs.size() == 1) config.epochs.resize(config.noise.size(), config.epochs.front());
  validate(config, rows.width());
  return config;
}

}  // namespace cda
