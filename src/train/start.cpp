#include "train/start.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "cda/text.h"
#include "core/memory.h"
#include "data/pixels.h"
#include "engine/engine.h"
#include "modality/kind.h"
#include "model/config.h"
#include "model/option_table.h"
#include "model/parameters.h"
#include "prepare/outline.h"
#include "prepare/preparation.h"

namespace cda {
namespace {

constexpr std::size_t least_pictures = 5;

Matrix evenly_spaced(const Rows& rows, std::size_t count) {
  Matrix chosen(std::min(count, rows.count()), rows.width());
  for (std::size_t i = 0; i < chosen.rows(); ++i) rows.read(i * rows.count() / chosen.rows(), chosen.row(i));
  return chosen.empty() ? Matrix() : chosen;
}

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

void infer_counts(Schema& schema, const Rows& rows, const Config& config) {
  if (config.loss != Loss::multinomial) return;
  schema.has_whole_counts = rows.range().whole;
  if (!are_logs_of_counts(rows)) return;
  throw InputError(fmt::format(
      "{} holds logarithms of counts, which are no counts. Give the raw counts, or use the auto preset.",
      rows.name()));
}

std::string summary(const Config& config, const Options& options, const DataSummary& data) {
  const bool was_chosen = options.preset != config.preset && data.start == nullptr && data.below == nullptr;
  return fmt::format(
      "preset {}{} for {} rows of {}: units {}, {} noise {}, {} epochs {}{}{}", name_of(config.preset),
      was_chosen ? ", chosen" : "", data.rows, data.width, fmt::join(config.units, ","),
      name_of(config.corruption), fmt::join(config.noise, ","), name_of(config.schedule),
      fmt::join(config.epochs, ","),
      config.held_out > 0 ? fmt::format("; holds out {} rows for p-values", config.held_out) : "",
      config.examples > 0 ? fmt::format("; keeps {} rows for the report", config.examples) : "");
}

/// The weights lie in the model, in the engine and in a copy on its way out of there, each with the
/// optimiser's moments. A batch has an activation and a gradient for each unit, and lists of the active ones.
void require_memory_to_train(const Config& config, std::size_t inputs, std::size_t rows) {
  const double moments = config.optimizer == Optimizer::adam ? 2 : config.optimizer == Optimizer::sgd ? 0 : 1;
  const double copies = (config.tied ? 1 : 2) * (3 * (1 + moments) + (config.early_stopping ? 1 : 0));
  const double values_for_a_unit =
      copies * static_cast<double>(inputs) + 3 * static_cast<double>(std::min(config.batch_size, rows));
  require_memory(sizeof(float) * values_for_a_unit * static_cast<double>(total_units(config)),
                 fmt::format("training {} units on {} inputs", total_units(config), inputs),
                 "Use fewer units or fewer components.");
}

std::vector<Config> choose_configs(const TrainingJob& job, const Context& context) {
  const std::size_t trained = job.start ? job.start->layers.size() : 0;
  std::vector<Options> layers = job.layers;
  const std::size_t least = trained == 0 && layers[0].preset == Preset::best ? layers_of_best : trained;
  layers.resize(std::max(layers.size(), least), layers.size() == 1 ? job.layers[0] : Options{});

  DataSummary data = DataSummary::of(job.targets.value_or(job.data.rows));
  data.have_gaps = data.have_gaps || job.data.rows.range().has_gaps;
  data.have_labels = job.data.labels && (!job.validation || job.validation->labels);
  data.have_targets = job.targets.has_value();
  data.have_validation_rows = job.validation.has_value();
  std::vector<Config> configs(layers.size());
  for (std::size_t k = 0; k < layers.size(); ++k) {
    const std::string prefix = layers.size() > 1 ? fmt::format("layer {}: ", k + 1) : "";
    data.start = k < trained ? &job.start->layers[k].config : nullptr;
    try {
      configs[k] = resolve(layers[k], data);
    } catch (const InputError& error) {
      throw InputError(prefix + error.what());
    }
    require_memory_to_train(configs[k], configs[k].components > 0 ? configs[k].components : data.width,
                            data.rows);
    require_engine(configs[k].precision, context);
    context.note(prefix + summary(configs[k], layers[k], data));
    data.width = handed_up_width(configs[k], data.width);
    data.are_images = data.are_pixels = data.are_counts = false;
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
  if (resumed != nullptr && job.layers[0].preset.value_or(Preset::automatic) == Preset::automatic)
    chosen.layers[0].preset = resumed->layers[0].config.preset;
  const std::vector<Config> configs = choose_configs(chosen, context);
  if (earlier == nullptr) {
    infer_scale(schema, own, configs[0]);
    infer_counts(schema, own, configs[0]);
    schema.is_stretched = job.data.is_stretched;
  }
  const Rows scaled = job.start ? own : own.divided_by(schema.divisor());
  const Rows in_own_units = scaled.divided_by(1.0 / schema.divisor());
  return {conformed(job, scaled, schema, context.silent()),
          configs,
          {.schema = schema, .examples = evenly_spaced(in_own_units, configs[0].examples)}};
}

Layer untrained_layer(const Rows& rows, const Config& config, bool is_lowest, const Context& context) {
  Layer layer{config, fit_preparation(rows, config, context)};
  // A table's columns have only now become inputs, which may be many more.
  require_memory_to_train(config, layer.preparation.output_width(), rows.count());
  layer.parameters = initial_parameters(config, layer.preparation.output_width());
  if (is_lowest) layer.outline = fit_outline(rows, layer);
  return layer;
}

}  // namespace cda
