#include "tasks/score/detector.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "data/sampling.h"
#include "modality/presets.h"
#include "model/folds.h"
#include "tasks/pretrain/layer.h"
#include "tasks/score/level_errors.h"
#include "tasks/score/table_scores.h"
#include "tasks/table/column_fits.h"

namespace cda {
namespace {

constexpr std::size_t most_held_out = 2000;
constexpr std::size_t least_compared = 100;
constexpr std::size_t most_cells = 5'000'000;
constexpr std::size_t units_in_a_level = 256;
constexpr std::size_t steps_in_a_level = 1500;
constexpr std::size_t inputs_in_a_level = 20'000'000;  // Rows seen × inputs. Wide tables take fewer steps.
constexpr std::size_t products_for_calibration = 5'000'000'000;

constexpr std::size_t most_table_rows = 5000;
constexpr std::size_t outputs_for_calibration = 10'000'000;

std::optional<Rows> unseen_by_some_member(const Rows& rows, std::size_t members) {
  if (members > 1) return rows;
  const std::vector<std::size_t> unseen = rows_by_fold(folds_of(rows, fold_count(members)), 0, true);
  return unseen.empty() ? std::nullopt : std::optional(rows.select(unseen));
}

/// `count` rows, or as many as there are, from `first` on in a seeded order.
Rows shuffled_part(const Rows& rows, std::uint64_t seed, std::size_t first, std::size_t count) {
  return rows.select(random_indices(Key(seed, Purpose::split).at(0), rows.count(), count,
                                    first));  // Not the key of `hold_out`.
}

Config network_config(const Autoencoder& first, const Rows& rows) {
  std::size_t inputs = 2 * rows.width();
  for (const Column& column : rows.source().columns()) inputs += column.categories.size();
  const std::size_t batch = std::clamp<std::size_t>(rows.count() / 16, 32, 128);
  const std::size_t rows_seen = std::min(steps_in_a_level * batch, inputs_in_a_level / inputs);
  const std::size_t units = std::clamp<std::size_t>(rows.count(), 16, units_in_a_level);
  return resolve({.preset = Preset::table,
                  .noise = {{1, 0.5, 0.2}},
                  .units = std::vector<std::size_t>(3, units),
                  .epochs = std::vector{std::clamp<std::size_t>(rows_seen / rows.count(), 1, 200)},
                  .schedule = Schedule::independent,
                  .corruption = Corruption::gaussian,
                  .batch_size = batch,
                  .learning_rate = 5e-3,
                  .precision = Precision::float32,
                  .seed = first.config.seed,
                  .bins = 1,
                  .detector = false},
                 {.rows = rows.count(), .width = rows.width()});
}

Autoencoder train_network(const Autoencoder& first, const Rows& rows, const Context& context) {
  const TrainingJob job{{rows}};
  const LayerJob layer{.name = "detector, ", .config = network_config(first, rows), .training = {job.data}};
  Checkpointer none({}, job);
  Checkpoint checkpoint;
  train_layer(layer, checkpoint, none, context);
  checkpoint.layer().history.epochs.clear();  // Nothing reads the losses.
  return std::move(checkpoint.layer());
}

/// The scales come from training rows, so that the compared rows are scored just as new ones will be.
Detector calibrated(const LevelErrors& errors, const Rows& training, const Rows& compared, bool held_out) {
  Detector detector{.scales = errors.usual(training), .scores = {1, compared.count()}, .held_out = held_out};
  errors.for_each_chunk(compared, detector.scales.values(), [&](std::size_t first, const Matrix& parts) {
    for (std::size_t i = 0; i < parts.rows(); ++i) detector.scores(0, first + i) = score_of(parts.row(i));
  });
  std::ranges::sort(detector.scores.values());
  return detector;
}

}  // namespace

Split p_value_split(const Rows& rows, const Config& config) {
  return hold_out({rows}, static_cast<double>(config.held_out) / static_cast<double>(rows.count()),
                  config.seed);
}

Detector train_detector(const Autoencoder& first, const Rows& all, const Context& context) {
  const std::uint64_t seed = first.config.seed;
  const std::size_t held = std::min(all.count() / 5, most_held_out);
  const Rows training =
      shuffled_part(all, seed, held, std::min(most_cells / all.width(), 50 * most_held_out));
  Autoencoder layer = train_network(first, training, context);

  const Context silent = context.silent();
  Detector detector = calibrated(LevelErrors(layer, silent), shuffled_part(training, seed, 0, most_held_out),
                                 held > 0 ? shuffled_part(all, seed, 0, held) : training, held > 0);
  detector.layer = std::move(layer);
  return detector;
}

void calibrate(Model& model, const TrainingJob& job, const Context& context) {
  const Autoencoder& first = model.layers.front();
  const Config& config = first.config;
  Rows training = job.data.rows;
  std::optional<Rows> unseen;
  if (config.held_out > 0) {
    const Split split = p_value_split(training, config);
    unseen = training.select(split.validation);
    training = training.select(split.training);
  } else if (job.validation && !config.retrain) {
    unseen = job.validation->rows;
  } else if (config.validation > 0 && !config.retrain && !job.start) {
    const Split split = validation_split(job.data, config);
    unseen = training.select(split.validation);
    training = training.select(split.training);
  }
  const Context silent = context.silent();
  const auto some = [&](const Rows& rows, std::size_t most) {
    return shuffled_part(rows, config.seed, 0, most);
  };
  if (config.loss == Loss::conditional) {
    const std::size_t most = std::clamp<std::size_t>(outputs_for_calibration / first.network.output_width(),
                                                     least_compared, most_table_rows);
    training = some(training, most);
    if (config.cross_validate) unseen = unseen_by_some_member(training, config.members);
    if (config.cross_validate && unseen) fit_columns(model, training, *unseen, job.data.rows.count(), silent);
    if (model.detector) return;
    model.detector = table_detector(model, training,
                                    some(unseen.value_or(training), std::min(most, most_held_out)), silent);
    model.detector->held_out = unseen.has_value();
  } else if (!model.detector) {
    const LevelErrors errors(first, silent);
    const std::size_t count =
        std::clamp(products_for_calibration / errors.cost_of_a_row(), least_compared, most_held_out);
    model.detector = calibrated(errors, some(training, count / 4), some(unseen.value_or(training), count),
                                unseen.has_value());
  }
}

}  // namespace cda
