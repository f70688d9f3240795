#include "reproduce/lab.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "cda/features.h"
#include "cda/files.h"
#include "cda/probe.h"
#include "core/product.h"
#include "model/config.h"
#include "model/option_table.h"
#include "reproduce/shrink.h"
#include "search/plan.h"
#include "search/trial.h"
#include "search/wording.h"
#include "train/checkpoint.h"

namespace cda {
namespace {

constexpr double validation_share = 0.2;
constexpr double checkpoint_seconds = 60;

std::string described(const Parts& parts) {
  std::vector<std::string> texts;
  for (const Config& part : parts)
    texts.push_back(fmt::format("{}, {}, seed {}", name_of(part.schedule), description(part), part.seed));
  return fmt::format("{}", fmt::join(texts, " beside "));
}

std::string retraining_key(const Config& config) {
  return "retrained " + to_json(config);
}

double units_in(const Parts& parts) {
  double units = 0;
  for (const Config& part : parts) units += static_cast<double>(total_units(part));
  return units;
}

Matrix features_of(const std::vector<Model>& models, const Dataset& data, const Context& context) {
  Matrix features = encode(models.front(), data.rows, context);
  for (const Model& model : std::span(models).subspan(1))
    features = beside(features, encode(model, data.rows, context));
  return features;
}

Dataset like(Dataset test, const Dataset& training) {
  if (test.rows.image() != training.rows.image()) {
    throw InputError(fmt::format("the images of {} and {} differ in shape. Give both sets the same.",
                                 test.rows.name(), training.rows.name()));
  }
  if (test.labels && training.labels) test.labels = test.labels->recoded(training.labels->classes);
  return test;
}

}  // namespace

Lab::Lab(const ReproductionJob& job, Mode mode, const Context& context)
    : context_(context),
      mode_(mode),
      seeds_(job.options.seeds),
      protocol_(protocol_for(find_experiment(job.experiment), job.options)),
      data_(shrunk(job.training, protocol_)),
      test_(shrunk(like(job.test, job.training), protocol_)),
      rows_(rows_of({.data = data_, .fixed = {.validation = validation_share}})),
      setup_(search_setup(protocol_.units)),
      scorer_(setup_, rows_),
      notebook_(job.folder, setting(), checksum_of_data({.data = data_, .validation = test_})) {
  if (mode_ == Mode::real) notebook_.save();
}

std::string Lab::setting() const {
  const ImageShape image = data_.rows.image().value();
  return fmt::format(
      "{} training, {} validation and {} test images of {}×{}×{}; the {} preset, with {} epochs and then {} "
      "for each later stage",
      rows_.training.rows.count(), rows_.validation.rows.count(), test_.rows.count(), image.height,
      image.width, image.channels, name_of(protocol_.preset), protocol_.first_epochs, protocol_.later_epochs);
}

SearchSetup Lab::search_setup(std::size_t units) const {
  const Options fixed{.preset = protocol_.preset,
                      .units = std::vector{units},
                      .epochs = std::vector{protocol_.first_epochs, protocol_.later_epochs},
                      .validate_every = protocol_.validate_every,
                      .early_stopping = protocol_.stops_early()};
  return set_up(
      {.data = data_, .fixed = fixed, .options = {.strategy = Strategy::paper, .grid = protocol_.grid}},
      rows_, context_);
}

Config Lab::config(std::size_t units, const NoiseLevels& levels, Schedule schedule) const {
  Config config = setup_.defaults;
  config.units = {units};
  config.schedule = schedule;
  config.learning_rate = protocol_.middle_rate();
  config = with_levels(config, levels, std::vector<std::size_t>(levels.size(), 1));
  if (config.epochs.size() == 1) config.epochs[0] += (levels.size() - 1) * protocol_.later_epochs;
  return config;
}

const Measurement& Lab::validated(const Config& config, Curve curve) {
  const Trial trial = trial_of(config, curve);
  return measure(
      fmt::format("{} of {}", trial.has_curve ? "curve" : "validation", described({config})),
      [&] { rehearse_trial(trial); },
      [&](const Context& context) -> Measurement {
        const TrialResult result = run(trial, context);
        return {.validation_error = result.score, .curve = result.curve, .kept_epochs = result.kept_epochs};
      });
}

const Measurement& Lab::probed(const Parts& parts, Curve curve) {
  return measure(
      "probe of " + described(parts),
      [&] {
        for (const Config& part : parts) rehearse_trial(trial_of(part, curve));
        workload_.probed += units_in(parts);
      },
      [&](const Context& context) -> Measurement {
        std::vector<Model> models;
        for (const Config& part : parts) models.push_back(validated_model(part, curve, context));
        const Probe probe = fit_probe(
            features_of(models, rows_.training, context), rows_.training.labels.value(),
            features_of(models, rows_.validation, context), rows_.validation.labels.value(), {}, context);
        return {
            probe.validation_error.value(),
            error_rate(probe.classifier, features_of(models, test_, context), test_.labels.value(), context)};
      });
}

std::optional<Model> Lab::model(const Config& config, Curve curve) {
  if (mode_ == Mode::real) return validated_model(config, curve, context_.within("training for the filters"));
  rehearse_trial(trial_of(config, curve));
  return std::nullopt;
}

double Lab::test_error(const Parts& parts) {
  return measure(
             "test of " + described(parts),
             [&] {
               for (const Config& part : parts) rehearse_retraining(part);
               workload_.probed += 2 * units_in(parts);  // It chooses the strength, and is then fitted again.
             },
             [&](const Context& context) -> Measurement {
               std::vector<Model> models;
               for (const Config& part : parts) models.push_back(retrained_model(part, context));
               const Probe probe =
                   fit_probe(features_of(models, data_, context), data_.labels.value(), {}, context);
               return {.test_error = error_rate(probe.classifier, features_of(models, test_, context),
                                                test_.labels.value(), context)};
             })
      .test_error;
}

double Lab::raw_test_error() {
  return measure(
             "test of raw pixels", [&] { workload_.probed += 2 * static_cast<double>(data_.rows.width()); },
             [&](const Context& context) -> Measurement {
               return {.test_error = test_probe(std::nullopt, data_, test_, {}, context).test_error};
             })
      .test_error;
}

double Lab::finetuned_validation_error(const Config& config, std::optional<double> rate) {
  return finetuned(config, rate, false).validation_error;
}

double Lab::finetuned_test_error(const Config& config, std::optional<double> rate) {
  return finetuned(config, rate, true).test_error;
}

const Measurement& Lab::finetuned(const Config& config, std::optional<double> rate, bool retrain) {
  const bool validates = protocol_.stops_early() || !retrain;
  const FinetuneOptions options{.epochs = protocol_.finetune_epochs,
                                .learning_rate = rate,
                                .validation = validates ? validation_share : 0,
                                .retrain = retrain,
                                .seed = config.seed};
  return measure(
      fmt::format("{} after fine-tuning{} of {}", retrain ? "test" : "validation",
                  rate ? fmt::format(" at {:g}", *rate) : "", described({config})),
      [&] {
        rehearse_retraining(config);
        workload_.add_finetuning(total_units(config), protocol_.finetune_epochs,
                                 (validates ? setup_.training_rows : 0) + (retrain ? data_.rows.count() : 0));
      },
      [&](const Context& context) -> Measurement {
        const Classifier classifier = finetune(retrained_model(config, context), data_, options, context);
        if (!retrain) return {.validation_error = classifier.run.validation_error.value()};
        return {.test_error = error_rate(predict(classifier, test_.rows, context), test_.labels.value())};
      });
}

double Lab::seconds_needed() const {
  return seconds_for(workload_, config(protocol_.units, {protocol_.two_levels.front()}), rows_, scorer_,
                     context_);
}

const Measurement& Lab::measure(const std::string& what, const std::function<void()>& rehearse,
                                const std::function<Measurement(const Context&)>& make) {
  if (const Measurement* known = notebook_.find(what)) return *known;
  if (mode_ == Mode::rehearsal) {
    rehearse();
    return notebook_.add(what, {});
  }
  const std::string task = fmt::format("measurement {}", notebook_.size() + 1);
  const Measurement& made = notebook_.add(what, make(context_.within(task)));
  notebook_.save();
  const bool is_tested = made.test_error < 1;
  context_.note(fmt::format("{}: {} {} error ({})", task,
                            score_text(is_tested ? made.test_error : made.validation_error, true),
                            is_tested ? "test" : "validation", what));
  return made;
}

Trial Lab::trial_of(const Config& config, Curve curve) const {
  return {.config = config, .has_curve = curve == Curve::wanted || protocol_.stops_early()};
}

/// A store's trials share their preparation, which follows the seed.
ModelStore Lab::store_of(const Config& config) const {
  const std::filesystem::path folder = notebook_.models_folder() / fmt::format("seed-{}", config.seed);
  if (mode_ == Mode::real) make_folders(folder);
  return {folder, checkpoint_seconds};
}

bool Lab::is_still_to_train(const Config& config, const std::string& key) {
  return !store_of(config).has(key) && rehearsed_.insert(fmt::format("{} {}", config.seed, key)).second;
}

void Lab::rehearse_trial(const Trial& trial) {
  const Config& config = trial.config;
  const std::vector<std::string> keys = store_keys(trial);
  const auto units = static_cast<double>(total_units(config));
  if (is_still_to_train(config, keys[0])) ++workload_.preparations;
  for (std::size_t stage = 0; stage < config.epochs.size(); ++stage) {
    if (!is_still_to_train(config, keys[stage + 1])) continue;
    workload_.add_stage(config, stage, setup_.training_rows);
    const std::size_t points = trial.has_curve ? config.epochs[stage] / protocol_.validate_every : 0;
    workload_.probed += static_cast<double>(points) * units * curve_effort(setup_, trial);
    if (stage + 1 == config.epochs.size() && !curve_gives_score(setup_, trial)) workload_.probed += units;
  }
}

TrialResult Lab::run(const Trial& trial, const Context& context) const {
  const TrialResult result =
      run_trial(trial, {setup_, rows_, scorer_, store_of(trial.config)}, context).result;
  if (result.status != TrialResult::Status::finished)
    throw DivergedError(fmt::format("training diverged with {}.", described({trial.config})));
  return result;
}

Model Lab::validated_model(const Config& config, Curve curve, const Context& context) const {
  const Trial trial = trial_of(config, curve);
  const std::string key = store_keys(trial).back();
  const ModelStore store = store_of(config);
  if (!store.has(key)) run(trial, context);
  return store.find(key).value();
}

void Lab::rehearse_retraining(const Config& config) {
  if (!is_still_to_train(config, retraining_key(config))) return;
  ++workload_.preparations;
  for (std::size_t stage = 0; stage < config.epochs.size(); ++stage)
    workload_.add_stage(config, stage, data_.rows.count());
}

Model Lab::retrained_model(const Config& config, const Context& context) const {
  const std::string key = retraining_key(config);
  const ModelStore store = store_of(config);
  if (!store.has(key)) {
    const TrainingJob job{.data = data_, .layers = {as_options(config)}, .fits_detector = false};
    store.put(key, train(job, context, store.checkpointing(key)).model);
  }
  return store.find(key).value();
}

}  // namespace cda
