#include "search/trial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "cda/error.h"
#include "core/clock.h"
#include "core/random.h"
#include "data/sampling.h"
#include "model/autoencoder.h"
#include "model/config.h"
#include "model/network.h"
#include "model/option_table.h"
#include "search/plan.h"

namespace cda {
namespace {

using Clock = std::chrono::steady_clock;

/// The configs whose training this one goes through, ending in itself. Until a cascade reaches a level, the
/// blocks from there on train as one, bit for bit, so cascades share stages with each other and with
/// baselines.
std::vector<Config> lineage(Config config) {
  const bool can_share = config.schedule == Schedule::scheduled ||
                         (config.schedule == Schedule::cascade && !config.independent_noise);
  std::vector<Config> configs{config};
  while (can_share && config.noise.size() > 1) {
    config.noise.pop_back();
    config.epochs.pop_back();
    if (config.schedule == Schedule::cascade) {
      config.units.end()[-2] += config.units.back();
      config.units.pop_back();
    }
    configs.insert(configs.begin(), config);
  }
  return configs;
}

std::optional<double> score_of(const Epoch& epoch) {
  return epoch.validation_error ? epoch.validation_error : epoch.validation_loss;
}

double least_score(std::span<const Epoch> history) {
  double least = std::numeric_limits<double>::infinity();
  for (const Epoch& epoch : history) least = std::min(least, score_of(epoch).value_or(least));
  return least;
}

/// Of the state that early stopping ends in. Independent blocks are all trained only in the last stage.
double kept_score(const Autoencoder& layer) {
  std::span<const Epoch> history = layer.history.epochs;
  if (layer.config.schedule == Schedule::independent)
    history = {std::ranges::find(history, history.back().stage, &Epoch::stage), history.end()};
  return least_score(history);
}

class TrialRun {
 public:
  TrialRun(const Trial& trial, const TrialEnvironment& bench, const Context& context)
      : trial_(trial), bench_(bench), setup_(bench.setup), context_(context) {}

  TrialOutcome run() {
    Model model = trained();
    TrialResult result{.status = TrialResult::Status::finished};
    if (is_validated_by_search()) {
      const History& history = model.layers[0].history;
      result.kept_epochs = history.kept_epochs;
      for (std::size_t i = 0; i < history.epochs.size(); ++i) {
        if (const auto score = score_of(history.epochs[i]))
          result.curve.push_back({i + 1, history.epochs[i].stage, *score});
      }
    }
    if (result.curve.empty() || !curve_gives_score(setup_, trial_)) {
      result.score = score(model, trial_.effort);
    } else {
      result.score = setup_.early_stopping ? kept_score(model.layers[0]) : result.curve.back().score;
    }
    result.timing = timing_;
    return {std::move(result), std::move(model)};
  }

 private:
  /// Members that stop early on their own folds do so in a search too, as they will when they are retrained.
  bool is_validated_by_search() const { return trial_.has_curve && !trial_.config.early_stopping; }

  Model trained() {
    const std::vector<Config> configs = lineage(trial_.config);
    const std::vector<std::string> keys = store_keys(trial_);
    std::size_t done = configs.size();
    std::optional<Model> model;
    while (done > 0 && !(model = bench_.store.find(keys[done]))) --done;
    if (!model) model = untrained(keys[0]);
    for (; done < configs.size(); ++done) {
      model = continued(std::move(*model), configs[done], done, keys[done + 1]);
      bench_.store.put(keys[done + 1], *model);
    }
    model->layers[0].history.earlier_epochs = 0;  // Its stages are one run, although trained apart.
    return std::move(*model);
  }

  Model untrained(const std::string& key) {
    Config config = trial_.config;
    std::ranges::fill(config.epochs, 0);
    std::optional<Model> model = bench_.store.find(key);
    if (!model) {
      const auto start = Clock::now();
      model = train({.data = bench_.rows.training, .layers = {as_options(config)}, .fits_detector = false},
                    context_)
                  .model;
      timing_.preparation = seconds_since(start);
      bench_.store.put(key, *model);
    }
    Autoencoder& layer = model->layers[0];
    layer.config = config;
    lay_out(layer);
    initialise(layer);
    return std::move(*model);
  }

  /// Trains the stages of `config` from `first_stage` on.
  Model continued(Model start, Config config, std::size_t first_stage, const std::string& key) {
    // Less effort means fewer epochs, and fewer rows where that doesn't come out whole.
    const std::size_t longest = std::ranges::max(std::span(config.epochs).subspan(first_stage));
    const auto wanted = [&](std::size_t epochs) { return trial_.effort * static_cast<double>(epochs); };
    const auto shortened = [&](std::size_t epochs) {
      return static_cast<std::size_t>(std::ceil(wanted(epochs) - 1e-9));
    };
    std::ranges::transform(config.epochs, config.epochs.begin(), shortened);
    const double share = longest == 0 ? 1 : wanted(longest) / static_cast<double>(shortened(longest));

    TrainingJob job{.data = some_training_rows(share),
                    .layers = {as_options(config)},
                    .start = std::move(start),
                    .fits_detector = false};
    std::fill_n(job.layers[0].epochs->begin(), first_stage, 0);
    if (is_validated_by_search()) add_validation(job, longest);
    if (first_stage > 0) job.start_score = least_score(job.start->layers[0].history.epochs);

    const auto began = Clock::now();
    Trained trained = train(job, context_, bench_.store.checkpointing(key));
    timing_.training += seconds_since(began);
    timing_.rows_trained += static_cast<double>((trained.steps - trained.resumed_from_step) *
                                                std::min(config.batch_size, job.data.rows.count()));
    Autoencoder& layer = trained.model.layers[0];
    if (layer.config.early_stopping)
      std::copy_n(job.start->layers[0].history.kept_epochs.begin(), first_stage,
                  layer.history.kept_epochs.begin());
    layer.config = config;
    return std::move(trained.model);
  }

  Dataset some_training_rows(double share) const {
    const Dataset& all = bench_.rows.training;
    const auto count = static_cast<std::size_t>(std::ceil(share * static_cast<double>(all.rows.count())));
    if (count >= all.rows.count()) return all;
    return all.select(random_indices(Key(trial_.config.seed, Purpose::split), all.rows.count(), count));
  }

  void add_validation(TrainingJob& job, std::size_t epochs) {
    Options& options = job.layers[0];
    options.validate_every = validation_interval(setup_, epochs);
    options.early_stopping = setup_.early_stopping;
    options.patience = setup_.patience;
    job.validation = bench_.rows.validation;
    job.validate = [this](const Model& model, Epoch& epoch) {
      const auto start = Clock::now();
      const double point = score(model, curve_effort(setup_, trial_));
      (setup_.by_probe ? epoch.validation_error : epoch.validation_loss) = point;
      timing_.training -= seconds_since(start);
      return point;
    };
  }

  double score(const Model& model, double effort) {
    const auto start = Clock::now();
    const Context silent = context_.silent();
    const double value = bench_.scorer.score(model, effort, silent);
    if (effort == trial_.effort) timing_.scoring = seconds_since(start);
    return value;
  }

  const Trial& trial_;
  const TrialEnvironment& bench_;
  const SearchSetup& setup_;
  const Context& context_;
  TrialResult::Timing timing_;
};

}  // namespace

TrialOutcome run_trial(const Trial& trial, const TrialEnvironment& bench, const Context& context) {
  const auto start = Clock::now();
  TrialOutcome outcome;
  try {
    outcome = TrialRun(trial, bench, context).run();
  } catch (const DivergedError&) {
    outcome.result.status = TrialResult::Status::diverged;
  }
  outcome.result.seconds = seconds_since(start);
  return outcome;
}

std::vector<std::string> store_keys(const Trial& trial) {
  // No other option that the preparation depends on varies within a search.
  std::vector<std::string> keys{fmt::format("preparation {}", trial.config.components)};
  for (const Config& config : lineage(trial.config)) {
    keys.push_back(fmt::format("{} {} {}", to_json(config), trial.effort, trial.has_curve));
  }
  return keys;
}

std::size_t validation_interval(const SearchSetup& setup, std::size_t epochs) {
  // The paper fitted a probe every 50 epochs.
  const std::size_t usual = setup.early_stopping ? std::min<std::size_t>(epochs / 5, 50) : (epochs + 2) / 3;
  return setup.validate_every.value_or(std::max<std::size_t>(usual, 1));
}

double curve_effort(const SearchSetup& setup, const Trial& trial) {
  return setup.early_stopping ? trial.effort : screening_effort;
}

}  // namespace cda
