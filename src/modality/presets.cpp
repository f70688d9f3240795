#include "modality/presets.h"

#include <algorithm>
#include <cmath>

#include "modality/modality.h"
#include "model/likelihood.h"

namespace cda {
namespace {

// Columns from which principal components pay.
constexpr std::size_t wide = 256;
constexpr std::size_t least_pixels = 100;
constexpr std::size_t few_rows = 3000;

std::size_t batch_size_for(const DataSummary& data) {
  return std::min(std::clamp<std::size_t>(data.rows / 16, 32, 256),
                  std::max<std::size_t>(4'000'000 / data.width, 16));
}

std::size_t components_for(const DataSummary& data, std::size_t most) {
  return std::min({data.width, std::max<std::size_t>(data.rows / 2, data.are_images ? 1 : 16), most});
}

Recipe paper(const DataSummary& data) {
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

Recipe fast(const DataSummary& data) {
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

bool asks_for_blocks(const Options& options) {
  return options.noise || options.schedule || (options.units && options.units->size() > 1) ||
         (options.epochs && options.epochs->size() > 1);
}

/// On large pictures, half of the units that share a decoder stay noise, as the others rebuild the rows
/// without them. Smaller blocks with a decoder each all learn: the noisiest coarse shapes, and the others
/// fine edges.
Recipe with_blocks_apart(Recipe recipe, const Options& options, const DataSummary& data) {
  const bool is_large = data.are_pixels && data.width > 1024 && data.rows >= 10'000 && !data.have_targets;
  const bool changes_the_network = options.units || options.activation || options.corruption ||
                                   options.depth || options.members ||
                                   options.loss.value_or(Loss::squared) != Loss::squared;
  // They lead only after long training, and no early state has them all.
  const bool may_be_short = options.epochs || options.validation > 0 || data.have_validation_rows;
  if (!is_large || changes_the_network || may_be_short || asks_for_blocks(options)) return recipe;
  recipe.config.schedule = Schedule::independent;
  recipe.config.noise = {1.2, 0.5, 0.2};
  recipe.config.units = {6, 17, 17};
  recipe.steps_in_a_stage = 3600;
  return recipe;
}

/// A wider `fast`, under a second layer that learns how the strengths of its responses go together, with each
/// other and with the leading components.
Recipe best(const Options& options, const DataSummary& data) {
  Recipe recipe = fast(data);
  Config& config = recipe.config;
  config.components = components_for(data, data.below == nullptr ? 512 : 96);
  if (data.below == nullptr) {
    config.relay = 0.5;
  } else {
    recipe.total_units = std::clamp<std::size_t>(std::min(42 * config.components, data.rows), 64, 4000);
    recipe.steps_in_a_stage = 1000;
    if (asks_for_blocks(options) || options.epochs) return recipe;  // `epochs` counts for each stage.
    config.noise = {0.3};                                           // Here a second level earns nothing.
    config.units = {1};
    recipe.steps_in_a_stage = 2000;
  }
  return recipe;
}

/// Untied rectifiers on standardised numbers: what `table` and `counts` come to without their own losses.
Recipe plain_numbers(const DataSummary& data) {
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

/// One hidden layer that rebuilds every cell.
Recipe by_column(const DataSummary& data) {
  Recipe recipe = plain_numbers(data);
  recipe.total_units = std::clamp<std::size_t>(std::min(80 * data.width, data.rows / 2), 32, 1024);
  recipe.config.learning_rate = recipe.total_units > 512 ? 1e-3 : 3e-3;
  recipe.config.noise = {0.4, 0.15};
  recipe.config.corruption = Corruption::mask;
  recipe.config.loss = Loss::by_column;
  recipe.config.standardize = false;
  return recipe;
}

/// Members that each leave a fold out, and learn every cell from any set of the others.
Recipe table(const Options& options, const DataSummary& data) {
  const bool has_few_rows = data.rows < few_rows;
  // About two cells of a row are hidden at the lowest level.
  const double level = std::clamp(std::round(200 / static_cast<double>(data.width)) / 100, 0.05, 0.3);
  const auto units = 16 * static_cast<std::size_t>(std::ceil(0.75 * std::cbrt(data.rows)));
  return {.config = {.noise = {level},
                     .units = {1},
                     .corruption = Corruption::mask,
                     .batch_size = has_few_rows ? 64U : 128U,
                     .learning_rate = has_few_rows ? 3e-3 : 5e-3,
                     .precision = Precision::float32,
                     .activation = Activation::silu,
                     .loss = Loss::conditional,
                     .biases = true,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::glorot,
                     .depth = 3,
                     .members = 6,
                     .dropout = has_few_rows ? 0.1 : 0,
                     .weight_decay = 0.05,
                     .average = 100,
                     .max_noise = options.noise ? 0 : 0.95,
                     .cross_validate = true},
          .total_units =
              std::clamp<std::size_t>(std::min(units, 32 * data.width), 32, data.width > wide ? 128 : 256),
          .least_epochs = 1,
          .most_epochs = 1000,
          .steps_in_a_stage = std::clamp<std::size_t>(400'000 / data.width, 500, 4000)};
}

/// Whether the options leave room for the conditional loss.
bool hides_cells(const Options& options, const DataSummary& data) {
  if (options.loss) return options.loss == Loss::conditional;
  return !data.have_targets && options.tied != true &&
         options.corruption.value_or(Corruption::mask) == Corruption::mask &&
         options.schedule != Schedule::independent &&
         !(options.noise && std::ranges::count(*options.noise, 0.0) > 0);
}

Recipe counts(const DataSummary& data) {
  Recipe recipe = by_column(data);
  recipe.config.noise = {0.7, 0.4};
  recipe.config.loss = Loss::multinomial;
  recipe.config.learning_rate = 2e-3;
  recipe.steps_in_a_stage = 1200;
  recipe.total_units =
      std::clamp<std::size_t>(std::min(4 * data.width, data.rows), 32, data.width > 50'000 ? 128 : 256);
  return recipe;
}

/// A small linear code, from which a share of a cell's molecules predicts them all.
Recipe cells(const Options& options, const DataSummary& data) {
  return {.config = {.noise = {0.3},
                     .units = {1},
                     .corruption = Corruption::thin,
                     .batch_size = 64,
                     .learning_rate = 2e-3,
                     .precision = Precision::float32,
                     .activation = Activation::silu,
                     .loss = Loss::negative_binomial,
                     .biases = true,
                     .optimizer = Optimizer::adam,
                     .rate_schedule = RateSchedule::ramp,
                     .init = Init::fan_in,
                     .weight_decay = 0.1,
                     .max_noise = options.noise ? 0 : 0.9,
                     .genes = 2000},
          .total_units = std::min<std::size_t>(20, data.width),
          .least_epochs = 1,
          .steps_in_a_stage = 1500};
}

Preset preset_for(const Options& options, const DataSummary& data) {
  if (data.below != nullptr) return data.below->preset;
  const bool asks_for_another_network =
      options.loss || options.corruption || options.activation || options.tied || options.size_factors ||
      options.dropout || data.have_targets ||
      (options.noise ? options.noise->size() > 1 : asks_for_blocks(options));
  if (options.genes || options.loss == Loss::negative_binomial ||
      (data.are_cells && !asks_for_another_network))
    return Preset::cells;
  if (data.have_categories || data.have_gaps) return Preset::table;
  if (data.are_counts) return Preset::counts;
  return data.are_images || data.width >= (data.are_pixels ? least_pixels : wide) ? Preset::fast
                                                                                  : Preset::table;
}

Recipe recipe_of(Preset preset, const Options& options, const DataSummary& data) {
  if (preset == Preset::paper) return paper(data);
  if (preset == Preset::fast) return with_blocks_apart(fast(data), options, data);
  if (preset == Preset::best) return with_blocks_apart(best(options, data), options, data);
  const bool asks_for_plain = (options.loss && !modality_of(*options.loss).has_named_columns()) ||
                              options.standardize == true || options.components > 0 ||
                              options.even_contrast == true;
  const bool restores_numbers =
      data.have_targets && preset == Preset::table && !data.have_categories && !data.have_gaps;
  if (asks_for_plain || restores_numbers || data.below != nullptr) return plain_numbers(data);
  if (preset == Preset::counts) return counts(data);
  if (preset == Preset::cells) return cells(options, data);
  return hides_cells(options, data) ? table(options, data) : by_column(data);
}

/// An earlier run's options in the place of a preset's.
Recipe recipe_from(const Config& earlier) {
  Recipe recipe{earlier, total_units(earlier)};
  recipe.config.examples = 0;  // Each run that keeps rows must ask for it.
  if (earlier.schedule == Schedule::scheduled) recipe.config.units.assign(earlier.noise.size(), 1);
  return recipe;
}

Recipe preset_recipe(const Options& options, const DataSummary& data) {
  if (data.resumed != nullptr) return recipe_from(*data.resumed);
  if (data.start != nullptr) {
    Recipe recipe = recipe_from(*data.start);
    Options with_its_loss = options;
    with_its_loss.loss = data.start->loss;
    recipe.steps_in_a_stage = recipe_of(data.start->preset, with_its_loss, data).steps_in_a_stage;
    recipe.config.validation = 0;
    return recipe;
  }
  Preset preset = options.preset.value_or(Preset::automatic);
  if (preset == Preset::automatic) preset = preset_for(options, data);
  Recipe recipe = recipe_of(preset, options, data);
  Config& config = recipe.config;
  config.preset = preset;
  config.detector = preset == Preset::table && data.below == nullptr && config.loss != Loss::conditional;
  config.momentum = 0.9;
  config.init_scale = 1;
  config.depth = std::max<std::size_t>(config.depth, 1);
  config.members = std::max<std::size_t>(config.members, 1);
  modality_of(options.loss.value_or(config.loss)).add_defaults(options, data, config);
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
  if (options.loss &&
      !likelihood_of(*options.loss).is_unbounded) {  // The others need the values as they are.
    preset.standardize = preset.even_contrast = false;
    preset.components = 0;
    preset.relay = 0;
  }
  if (preset.corruption == Corruption::gaussian &&
      options.corruption.value_or(preset.corruption) != preset.corruption) {
    preset.noise = spread_levels({0.4, 0.15}, preset.noise.size());
  }
  if (options.optimizer == Optimizer::adam && preset.optimizer != Optimizer::adam)
    preset.learning_rate = 1e-3;
  // The squared error is steeper than cross-entropy, and plain SGD has nothing to make up for it.
  if (options.loss == Loss::squared && preset.loss != Loss::squared && options.optimizer != Optimizer::adam)
    preset.learning_rate /= 20;
  if (options.optimizer == Optimizer::momentum && preset.optimizer != Optimizer::momentum)
    preset.learning_rate /= 10;
}

}  // namespace

std::vector<double> spread_levels(const std::vector<double>& levels, std::size_t count) {
  if (count == 1) return {std::round(500 * (levels.front() + levels.back())) / 1000};
  std::vector<double> spread(count);
  for (std::size_t i = 0; i < count; ++i) {
    const double along = static_cast<double>(i) / static_cast<double>(count - 1);
    spread[i] = std::round(1000 * std::lerp(levels.front(), levels.back(), along)) / 1000;
  }
  return spread;
}

Recipe recipe_for(const Options& options, const DataSummary& data) {
  Recipe recipe = preset_recipe(options, data);
  follow(options, recipe.config);
  return recipe;
}

}  // namespace cda
