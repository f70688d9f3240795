#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "cda/error.h"
#include "model/config.h"
#include "model/likelihood.h"
#include "model/noise.h"
#include "model/option_table.h"

namespace cda {
namespace {

constexpr std::size_t max_layers = 16;
constexpr std::size_t max_blocks = 64;
constexpr std::size_t max_units = 1'000'000;
constexpr std::size_t max_weights = 1'000'000'000;
constexpr std::size_t max_epochs = 1'000'000;
constexpr std::size_t max_components = 8192;
constexpr std::size_t max_detector_columns = 50'000;

template <class... Args>
void require(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

void validate_noise(const Config& config) {
  const std::vector<double>& noise = config.noise;
  require(!noise.empty() && noise.size() <= max_blocks, "noise has {} levels. Give between 1 and {}.",
          noise.size(), max_blocks);
  for (std::size_t i = 0; i < noise.size(); ++i) {
    require(noise[i] >= 0 && noise[i] <= 1e6, "noise level {} is {}. Give 0 or more, up to 1e6.", i + 1,
            noise[i]);
    require(noise[i] < 1 || !noise_kind(config.corruption).level_is_share,
            "noise level {} is {}, but for {} noise it is the share of cells hit. Give less than 1.", i + 1,
            noise[i], name_of(config.corruption));
  }
  if (const auto rise = std::adjacent_find(noise.begin(), noise.end(), std::less()); rise != noise.end()) {
    std::vector<double> falling = noise;
    std::sort(falling.rbegin(), falling.rend());
    throw InputError(fmt::format(
        "noise levels must not rise, but block {} has {} after {}. Put the noisiest block first: {}.",
        rise - noise.begin() + 2, rise[1], rise[0], fmt::join(falling, ",")));
  }
}

void validate_size(const Config& config, std::size_t width) {
  require(config.units.size() == (config.schedule == Schedule::scheduled ? 1 : config.noise.size()),
          "noise has {} level(s) but units has {} block(s). Give one count of units for each level, such as "
          "500,500 for two.",
          config.noise.size(), config.units.size());
  for (const std::size_t units : config.units) {
    require(units >= 1 && units <= max_units, "one of {} block(s) has {} units. Give each between 1 and {}.",
            config.units.size(), units, max_units);
  }
  require(config.components <= std::min(width, max_components), "components is {}. Give at most {}.",
          config.components, std::min(width, max_components));
  const std::size_t inputs = config.components > 0 ? config.components : width;
  require(config.depth >= 1 && config.depth <= max_layers, "depth is {}. Give 1 to {}.", config.depth,
          max_layers);
  require(config.members >= 1 && config.members <= max_blocks, "members is {}. Give 1 to {}.", config.members,
          max_blocks);
  require(config.depth * config.members == 1 || config.schedule != Schedule::independent,
          "independent blocks are networks of one hidden layer each. Leave depth and members out.");
  require(
      inputs + (config.depth - 1) * total_units(config) <= max_weights / total_units(config) / config.members,
      "{} units on {} inputs are past the limit of {} weights. Use fewer units or fewer components.",
      total_units(config), inputs, max_weights);
}

void validate_start(const Config& config, const Config& start) {
  const auto require_same = [](bool same, std::string_view what) {
    require(same, "{} cannot change when training goes on from a model. Leave it out, or train anew.", what);
  };
  require_same(config.preset == start.preset, "the preset");
  require_same(total_units(config) == total_units(start), "the total of the units");
  require_same(decoder_count(config) == decoder_count(start) || !start.biases,
               "the number of independent decoders");
  require_same(config.activation == start.activation, "activation");
  require_same(config.depth == start.depth, "depth");
  require_same(config.members == start.members, "members");
  require_same(config.cross_validate == start.cross_validate, "cross_validate");
  require_same(config.loss == start.loss, "loss");
  require_same(config.tied == start.tied, "tied");
  require_same(config.standardize == start.standardize, "standardize");
  require_same(config.components == start.components, "components");
  require_same(config.even_contrast == start.even_contrast, "even_contrast");
  require_same(config.relay == start.relay, "relay");
  require_same(config.genes == start.genes, "genes");
  require_same(config.bins == start.bins, "bins");
  require_same(config.size_factors == start.size_factors, "size_factors");
}

}  // namespace

void require_layer_count(std::size_t count) {
  require(count >= 1 && count <= max_layers, "there are {} layers. Give between 1 and {}.", count,
          max_layers);
}

void validate(const Config& config, const DataSummary& data) {
  if (data.start != nullptr) validate_start(config, *data.start);
  validate(config, data.width);
  require(!data.have_categories || is_for_tables(config.loss),
          "the table has categories, which only the conditional and by-column losses take. Use the table "
          "preset, or leave those columns out.");
  require(!config.detector || data.below != nullptr || data.width <= max_detector_columns,
          "the detector takes at most {} columns, and there are {}. Switch it off: scores work without it.",
          max_detector_columns, data.width);
  require(config.held_out < data.rows, "held_out is {}, and there are {} rows. Leave some to train on.",
          config.held_out, data.rows);
  if (config.schedule == Schedule::alternating && config.epochs.front() > 0) {
    require(config.switch_every == 0 ||
                config.units.size() - 1 <= (config.epochs.front() - 1) / config.switch_every,
            "in {} epochs, turns of {} never reach the last of {} blocks. Lower switch_every, or give more "
            "epochs.",
            config.epochs.front(), config.switch_every, config.units.size());
  }
  for (const std::size_t epochs : config.epochs) {
    require(epochs <= max_epochs, "a stage has {} epochs. Give at most {}.", epochs, max_epochs);
  }
  require(config.validate_every >= 1, "validate_every is 0. Give 1 or more.");
  require(config.validation == 0 || !data.have_validation_rows,
          "there are validation rows and also a share of rows to hold out. Give one or the other.");
  require(
      config.validation > 0 || data.have_validation_rows || config.cross_validate || !config.early_stopping,
      "early_stopping needs validation. Hold out a share of the rows, such as a validation of 0.1.");
  require(
      config.loss != Loss::conditional || !data.have_targets,
      "the conditional loss predicts hidden cells, so it cannot learn from pairs. Use the by-column loss.");
  require(config.early_stopping || !config.retrain, "retrain needs validation with early_stopping.");
  require(
      data.below == nullptr || config.loss != Loss::cross_entropy ||
          data.below->activation == Activation::sigmoid,
      "cross-entropy needs values in [0, 1], which only sigmoid units below it give. Use the squared loss.");
}

void validate(const Config& config, std::size_t width) {
  validate_noise(config);
  validate_size(config, width);
  const std::size_t stages = stage_count(config.schedule, config.noise.size());
  require(config.epochs.size() == stages,
          "epochs has {} figures for {} stage(s). Give one for all stages, or one for each.",
          config.epochs.size(), stages);
  require(config.validation >= 0 && config.validation < 1,
          "validation is {}, but it is the share of rows to hold out. Give at least 0 and less than 1.",
          config.validation);
  require(
      config.max_noise >= 0 && config.max_noise <= (noise_kind(config.corruption).level_is_share ? 1 : 1e6),
      "max_noise is {}. Give a level that {} noise can have.", config.max_noise, name_of(config.corruption));
  require(
      config.loss != Loss::conditional || (config.corruption == Corruption::mask && config.noise.back() > 0 &&
                                           !config.tied && config.schedule != Schedule::independent),
      "the conditional loss needs mask noise above 0, and one untied decoder. Change those, or use the "
      "by-column loss.");
  const bool is_of_cells = config.loss == Loss::negative_binomial;
  require(is_of_cells == (config.corruption == Corruption::thin) &&
              !(is_of_cells &&
                (config.tied || config.max_noise == 1 || config.activation == Activation::thresholded ||
                 config.schedule == Schedule::independent)),
          "the negative-binomial loss and thin noise go together, with levels below 1 and one untied "
          "decoder. Use the cells "
          "preset, or the counts preset.");
  require(config.bins <= 1024, "bins is {}. Give at most 1024.", config.bins);
  require(config.relay >= 0 && config.relay <= 1e6, "relay is {}. Give 0 or more, up to 1e6.", config.relay);
  require(config.relay == 0 || likelihood_of(config.loss).is_unbounded,
          "relay needs the squared loss, and the loss is {}.", name_of(config.loss));
  require(config.dropout >= 0 && config.dropout < 1, "dropout is {}. Give at least 0 and less than 1.",
          config.dropout);
  require(config.weight_decay >= 0 && config.weight_decay <= 100, "weight_decay is {}. Give 0 to 100.",
          config.weight_decay);
  require(config.batch_size >= 1, "batch_size is 0. Give 1 or more.");
  require(config.learning_rate > 0, "learning_rate is {}. Give more than 0.", config.learning_rate);
  require(config.momentum >= 0 && config.momentum < 1, "momentum is {}. Give at least 0 and less than 1.",
          config.momentum);
  require(config.init_scale > 0 && config.init_scale <= 1e6, "init_scale is {}. Give more than 0, up to 1e6.",
          config.init_scale);
  require(
      likelihood_of(config.loss).is_unbounded ||
          !(config.standardize || config.components > 0 || config.even_contrast),
      "{} needs the values as they are, without standardize, components or even_contrast. Switch those off, "
      "or use the squared loss.",
      name_of(config.loss));
}

}  // namespace cda
