#include "tasks/pretrain/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <string>

#include "cda/error.h"
#include "cda/text.h"
#include "data/sampling.h"
#include "modality/dense/fit.h"
#include "modality/kind.h"
#include "modality/presets.h"
#include "model/option_table.h"
#include "tasks/pretrain/layer.h"

namespace cda {
namespace {

constexpr std::size_t least_pictures = 5;

void require_paired(const Rows& rows, const std::optional<Rows>& targets) {
  if (rows.count() == 0) throw InputError(fmt::format("{} has no rows.", rows.name()));
  if (!targets || (targets->count() == rows.count() && targets->width() == rows.width())) return;
  throw InputError(fmt::format(
      "{} has {} rows of {}, but its targets in {} are {} rows of {}. Give one clean row for each.",
      rows.name(), rows.count(), rows.width(), targets->name(), targets->count(), targets->width()));
}

void require_consistent(const TrainingJob& job) {
  require_layer_count(job.layers.size());
  require_aligned(job.data);
  require_paired(job.data.rows, job.targets);
  if (!job.validation) return;
  require_aligned(*job.validation);
  if (job.targets.has_value() != job.validation_targets.has_value()) {
    throw InputError("training and validation rows must both have targets, or neither.");
  }
}

/// The mean of a few pictures shows them, and a network can give back nothing else.
void require_enough_pictures(const Rows& rows) {
  if (!rows.image() || rows.count() >= least_pictures) return;
  throw InputError(fmt::format("{} holds only {}, which a model would merely store. Give at least {}.",
                               rows.name(), counted(rows.count(), "picture"), least_pictures));
}

std::string summary(const Config& config, const Options& options, const DataSummary& data) {
  const bool was_chosen = options.preset != config.preset && data.start == nullptr && data.below == nullptr;
  return fmt::format(
      "preset {}{} for {} rows of {}: units {}, {} noise {}{}, {} epochs {}{}{}{}", name_of(config.preset),
      was_chosen ? ", chosen" : "", data.rows, data.width, fmt::join(config.units, ","),
      name_of(config.corruption), fmt::join(config.noise, ","),
      config.max_noise > 0 ? fmt::format(" to {}", config.max_noise) : "", name_of(config.schedule),
      fmt::join(config.epochs, ","),
      config.cross_validate
          ? fmt::format(" at most; {} of depth {}", counted(config.members, "member"), config.depth)
          : "",
      config.held_out > 0 ? fmt::format("; holds out {} rows for p-values", config.held_out) : "",
      config.examples > 0 ? fmt::format("; keeps {} rows for the report", config.examples) : "");
}

std::vector<Config> choose_configs(const TrainingJob& job, const Model* resumed, const Context& context) {
  const std::size_t trained = job.start ? job.start->layers.size() : 0;
  std::vector<Options> layers = job.layers;
  const std::optional<Preset> preset =
      resumed != nullptr ? resumed->layers[0].config.preset : layers[0].preset;
  const std::size_t least = trained == 0 && preset == Preset::best ? layers_of_best : trained;
  layers.resize(std::max(layers.size(), least), layers.size() == 1 ? job.layers[0] : Options{});

  DataSummary data = summary_of(job.targets.value_or(job.data.rows));
  data.have_gaps = data.have_gaps || job.data.rows.range().has_gaps;
  data.have_labels = job.data.labels && (!job.validation || job.validation->labels);
  data.have_targets = job.targets.has_value();
  data.have_validation_rows = job.validation.has_value();
  std::vector<Config> configs(layers.size());
  for (std::size_t k = 0; k < layers.size(); ++k) {
    const std::string prefix = layers.size() > 1 ? fmt::format("layer {}: ", k + 1) : "";
    data.start = k < trained ? &job.start->layers[k].config : nullptr;
    data.resumed = resumed != nullptr && k < resumed->layers.size() ? &resumed->layers[k].config : nullptr;
    try {
      configs[k] = resolve(layers[k], data);
    } catch (const InputError& error) {
      throw InputError(prefix + error.what());
    }
    require_memory_to_train(configs[k], configs[k].components > 0 ? configs[k].components : data.width,
                            data.rows);
    require_engine(configs[k].precision, context);
    context.note(prefix + summary(configs[k], layers[k], data));
    data.width = handed_up_width(configs[k], configs[k].components > 0 ? configs[k].components : data.width);
    data.are_images = data.are_pixels = data.are_counts = data.are_cells = false;
    data.have_targets = data.have_categories = data.have_gaps = false;
    data.below = &configs[k];
  }
  return configs;
}

/// The job with these `clean` rows, which are its targets or else its data, with all other rows conformed,
/// and with no labels but classes.
TrainingJob conformed(TrainingJob job, const Rows& clean, const Schema& schema, const Context& context) {
  const auto conform_rows = [&](Rows& rows) { rows = conform(schema, rows, context).rows; };
  (job.targets ? *job.targets : job.data.rows) = clean;
  if (job.targets) conform_rows(job.data.rows);
  if (job.validation) conform_rows(job.validation->rows);
  if (job.validation_targets) conform_rows(*job.validation_targets);
  if (job.validation) require_paired(job.validation->rows, job.validation_targets);
  if (job.data.labels && job.data.labels->is_quantity()) job.data.labels.reset();
  if (job.data.labels && job.validation && job.validation->labels)
    job.validation->labels->recoded(job.data.labels->classes);
  return job;
}

}  // namespace

TrainingPlan plan_training(const TrainingJob& job, const Context& context, const Model* resumed) {
  require_consistent(job);
  const Rows& clean = job.targets ? *job.targets : job.data.rows;
  const Model* earlier = job.start ? &*job.start : resumed;
  if (earlier == nullptr) require_enough_pictures(clean);
  Schema schema = earlier != nullptr ? earlier->schema : infer_schema(clean, context);

  // The options are chosen on the rows in their own units, and in turn decide the scale.
  Schema unscaled = schema;
  if (!job.start) unscaled.white = 0;
  const Rows own = conform(unscaled, clean, earlier != nullptr ? context : context.silent()).rows;
  TrainingJob chosen = conformed(job, own, unscaled, context);
  const std::vector<Config> configs = choose_configs(chosen, resumed, context);
  if (earlier == nullptr) {
    infer_scale(schema, own, configs[0]);
    schema.is_stretched = job.data.is_stretched;
  }
  const Rows scaled = job.start ? own : own.divided_by(schema.divisor());
  const Rows in_own_units = scaled.divided_by(1.0 / schema.divisor());
  TrainingJob ready = conformed(job, scaled, schema, context.silent());
  if (configs[0].standardize && !job.targets && !scaled.range().has_gaps)
    ready.data.rows = fenced(scaled, configs[0].seed);
  return {std::move(ready),
          configs,
          {.schema = schema,
           .examples = configs[0].examples > 0 ? evenly_spaced(in_own_units, configs[0].examples).to_matrix()
                                               : Matrix()}};
}

}  // namespace cda
