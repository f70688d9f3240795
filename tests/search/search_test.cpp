#include "cda/search.h"

#include <map>
#include <numeric>
#include <set>

#include "cda/files.h"
#include "cda/train.h"
#include "model/config.h"
#include "search/plan.h"
#include "search/trial.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using testing::ElementsAre;
using Counts = std::vector<std::size_t>;
using Levels = std::vector<double>;
using Status = TrialResult::Status;

/// Rows in [0, 1], a little brighter in the columns of their class.
Dataset classes_of_rows(std::size_t count, bool with_labels, unsigned seed = 0) {
  Matrix values = test::uniform_matrix(count, 12, seed, 0, 0.7F);
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = i % 3; j < values.cols(); j += 3) values(i, j) += 0.25F;
    labels.push_back(std::to_string(i % 3));
  }
  return {Rows(values), with_labels ? std::optional(Labels::from_text(labels)) : std::nullopt};
}

SearchSetup setup_for(const Options& fixed, const SearchOptions& options) {
  const SearchJob job{.data = classes_of_rows(100, true), .fixed = fixed, .options = options};
  return set_up(job, rows_of(job), {});
}

/// Plans a whole search on a pretend machine, where an epoch takes a second and `score` is the truth.
template <class Score>
std::vector<Trial> pretend(const SearchSetup& setup, const Score& score) {
  std::vector<Trial> trials;
  double left = setup.budget;
  for (std::vector<Trial> round; !(round = plan_round(setup, trials, left)).empty();) {
    for (Trial& trial : round) {
      const Config& config = trial.config;
      const double epochs = trial.effort * std::accumulate(config.epochs.begin(), config.epochs.end(), 0.0);
      const double seconds = epochs * total_units(config) / total_units(setup.defaults);
      trial.result = {.status = Status::finished,
                      .score = score(config),
                      .seconds = seconds,
                      .timing = {.training = seconds, .rows_trained = epochs * setup.training_rows}};
      left -= seconds;
      trials.push_back(trial);
    }
  }
  return trials;
}

std::vector<Config> configs_of(const std::vector<Trial>& trials, std::string_view step) {
  std::vector<Config> configs;
  for (const Trial& trial : trials) {
    if (trial.step == step) configs.push_back(trial.config);
  }
  return configs;
}

template <class T>
std::vector<T> each(const std::vector<Config>& configs, T Config::*field) {
  std::vector<T> values;
  for (const Config& config : configs) values.push_back(config.*field);
  return values;
}

TEST(SearchPlan, FollowsThePaperFor2000Units) {
  // High levels like the low rate, and the best cascades start at 0.3 and end at 0.05.
  const auto score = [](const Config& config) {
    const double best_rate = config.noise[0] >= 0.3 ? 0.01 : 0.04;
    return std::abs(config.learning_rate - best_rate) + std::abs(config.noise[0] - 0.3) +
           config.noise.back() / 2;
  };
  const auto trials = pretend(setup_for({.units = Counts{2000}}, {Strategy::paper}), score);
  EXPECT_EQ(trials.size(), 18U + 15 + 2 + 3 + 8);
  EXPECT_THAT(each(configs_of(trials, "baselines"), &Config::epochs), testing::Each(Counts{2000}));
  for (const Config& pair : configs_of(trials, "pairs")) {
    EXPECT_EQ(pair.learning_rate, pair.noise[0] >= 0.3 ? 0.01 : 0.04);
    EXPECT_EQ(pair.units, (Counts{1000, 1000}));
    EXPECT_EQ(pair.epochs, (Counts{2000, 500}));
  }
  const auto pair_splits = configs_of(trials, "pair splits");
  EXPECT_THAT(each(pair_splits, &Config::noise), testing::Each(Levels{0.3, 0.05}));
  EXPECT_THAT(each(pair_splits, &Config::units), ElementsAre(Counts{1500, 500}, Counts{500, 1500}));
  EXPECT_THAT(
      each(configs_of(trials, "sets"), &Config::noise),
      ElementsAre(Levels{0.5, 0.4, 0.3, 0.2}, Levels{0.4, 0.3, 0.2, 0.1}, Levels{0.3, 0.2, 0.1, 0.05}));
  const auto set_splits = configs_of(trials, "set splits");
  for (std::size_t i = 0; i < set_splits.size(); ++i) {
    EXPECT_EQ(set_splits[i].noise, (Levels{0.3, 0.2, 0.1, 0.05}));
    EXPECT_NEAR(set_splits[i].units[i % 4], i < 4 ? 1000 : 1500, 2);
    EXPECT_EQ(total_units(set_splits[i]), 2000U);
  }
}

TEST(SearchPlan, FollowsThePaperFor4000Units) {
  const SearchGrid grid = setup_for({.units = Counts{4000}}, {Strategy::paper}).grid;
  EXPECT_EQ(grid, (SearchGrid{{0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05},
                              {0.01, 0.02, 0.04},
                              {0.4, 0.3, 0.2, 0.15, 0.1, 0.05},
                              {{0.4, 0.3, 0.2, 0.1}, {0.3, 0.2, 0.1, 0.05}, {0.2, 0.15, 0.1, 0.05}}}));
}

double distance_from_an_ideal(const Config& config) {
  return std::abs(std::log(config.learning_rate / 0.012)) + std::abs(std::log(config.noise[0] / 1.35));
}

TEST(SearchPlan, HalvingClimbsToTheBestAndGivesFewTrialsFullEffort) {
  const auto trials = pretend(setup_for({.epochs = Counts{9}, .loss = Loss::squared}, {.budget = 1000}),
                              distance_from_an_ideal);
  const Trial& best = *ranked(trials).front();
  EXPECT_EQ(best.effort, 1);
  EXPECT_NEAR(distance_from_an_ideal(best.config), 0, 1e-9);
  EXPECT_LT(5 * std::ranges::count(trials, 1.0, &Trial::effort), std::ssize(trials));
}

TEST(SearchPlan, HalvingLeavesTimeToRetrainAndComparesWithTheDefaults) {
  constexpr double retraining = 18 / 0.8;
  for (const double budget : {50, 70, 100, 150, 400}) {
    const SearchSetup setup = setup_for({.epochs = Counts{9}, .loss = Loss::by_column}, {.budget = budget});
    const auto trials = pretend(setup, distance_from_an_ideal);
    double seconds = 0;
    for (const Trial& trial : trials) seconds += trial.result.seconds;
    EXPECT_LE(seconds + retraining, budget);
    EXPECT_GT(seconds + retraining, 0.6 * budget);
    const Trial& best = *ranked(trials).front();
    EXPECT_EQ(std::ranges::find(trials, best.effort, &Trial::effort)->config, setup.defaults) << budget;
    EXPECT_NE(best.config, setup.defaults) << budget;
  }
}

TEST(SearchPlan, HalvingKeepsTheDefaultsInATieAndEveryFixedOption) {
  const SearchSetup setup =
      setup_for({.units = Counts{40}, .epochs = Counts{9}, .learning_rate = 0.01, .loss = Loss::by_column},
                {.budget = 1e6});
  const auto trials = pretend(setup, [](const Config&) { return 1.0; });
  EXPECT_EQ(ranked(trials).front()->config, setup.defaults);
  std::set<Counts> splits;
  for (const Trial& trial : trials) {
    EXPECT_EQ(total_units(trial.config), 40U);
    EXPECT_THAT(trial.config.epochs, testing::Each(9U));
    EXPECT_EQ(trial.config.learning_rate, 0.01);
    splits.insert(trial.config.units);
  }
  EXPECT_GT(splits.size(), 3U);
}

class Searching : public testing::Test {
 protected:
  SearchJob small_grid(const std::string& name, bool with_labels) const {
    return {.data = classes_of_rows(90, with_labels),
            .folder = folder_ / name,
            .fixed = {.units = Counts{12}, .epochs = Counts{4, 3}},
            .options = {.strategy = Strategy::paper,
                        .grid = {.levels = {0.3, 0.1}, .rates = {0.1, 2}, .level_sets = {{0.3, 0.1, 0.05}}}},
            .validation = classes_of_rows(60, with_labels, 1)};
  }

  test::Folder folder_;
  Context context_{.threads = 1};
};

TEST_F(Searching, SharedStagesGiveWhatDirectTrainingWithEarlyStoppingGives) {
  const SearchJob job = small_grid("a", true);
  const SearchResult result = search(job, context_);
  ASSERT_EQ(result.trials.size(), 4U + 1 + 2 + 1 + 6);
  std::set<bool> used_last_stage;
  for (const Trial& trial : result.trials) {
    Options options = as_options(trial.config);
    options.early_stopping = true;
    options.patience = 0;
    const Model direct =
        train({.data = job.data, .layers = {options}, .validation = job.validation}, context_).model;
    const Autoencoder& layer = direct.layers[0];
    EXPECT_EQ(trial.result.kept_epochs, layer.history.kept_epochs);
    ASSERT_EQ(trial.result.curve.size(), layer.history.epochs.size());
    for (const auto& point : trial.result.curve)
      EXPECT_EQ(point.score, layer.history.epochs[point.epoch - 1].validation_error);
    EXPECT_EQ(trial.result.score, std::ranges::min(trial.result.curve, {}, &TrialResult::Point::score).score);
    // Only a baseline trains the first stage.
    const std::size_t later_stages = trial.config.noise.size() - 1;
    EXPECT_LE(trial.result.timing.rows_trained, 100 * (later_stages == 0 ? 4 : 3 * later_stages));
    used_last_stage.insert(layer.history.kept_epochs.back() > 0);
  }
  EXPECT_EQ(used_last_stage.size(), 2U);

  Options winner = as_options(result.best.config);
  winner.epochs = result.best.result.kept_epochs;
  EXPECT_EQ(result.model.layers[0].members,
            train(job.data.rows.followed_by(job.validation->rows), winner, context_).model.layers[0].members);
}

TEST_F(Searching, GoesOnToTheSameResultHoweverOftenItIsStopped) {
  const SearchResult whole = search(small_grid("whole", false), context_);
  int polls = 0;
  int stops = 0;
  std::size_t most_files = 0;
  context_.cancelled = [&] { return ++polls % 31 == 0; };
  std::optional<SearchResult> resumed;
  while (!resumed && stops < 200) {
    try {
      resumed = search(small_grid("parts", false), context_);
    } catch (const Cancelled&) {
      ++stops;
      most_files = std::max<std::size_t>(
          most_files, std::distance(std::filesystem::directory_iterator(folder_ / "parts/unfinished"), {}));
    }
  }
  ASSERT_TRUE(resumed);
  EXPECT_GT(stops, 3);
  EXPECT_LE(most_files, 7U);
  EXPECT_EQ(serialize(resumed->model), serialize(whole.model));
  ASSERT_EQ(resumed->trials.size(), whole.trials.size());
  for (std::size_t i = 0; i < whole.trials.size(); ++i)
    EXPECT_EQ(resumed->trials[i].result.score, whole.trials[i].result.score);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "parts/unfinished"));
}

TEST_F(Searching, StopsAtTheBudgetWithTheBestSoFarAndGoesOnWithALargerOne) {
  SearchJob job = small_grid("a", false);
  job.options.budget = 1000;
  // The machine stalls for the whole budget after two trials.
  context_.on_note = [&](std::string_view note) {
    if (note.starts_with("trial 2:")) job.started -= std::chrono::seconds(1000);
  };
  const SearchResult cut = search(job, context_);
  ASSERT_EQ(cut.trials.size(), 3U);
  EXPECT_EQ(cut.trials[2].result.status, Status::stopped);
  EXPECT_FALSE(cut.retrained);
  const SearchRows rows = rows_of(job);
  EXPECT_EQ(TrialScorer(set_up(job, rows, {}), rows).score(cut.model, 1, context_), cut.best.result.score);

  job = small_grid("a", false);
  job.options.budget = 3000;
  const SearchResult longer = search(job, context_);
  EXPECT_GT(longer.seconds, 1000);
  EXPECT_EQ(serialize(longer.model), serialize(search(small_grid("b", false), {.threads = 1}).model));
}

TEST_F(Searching, KeepsARetrainingThatWasCutShortIfTheTrialsWereShorterStill) {
  SearchJob job{.data = classes_of_rows(90, false),
                .folder = folder_ / "a",
                .fixed = {.epochs = Counts{18}, .loss = Loss::by_column}};
  // The machine stalls in the second trial, recovers, and stalls again in the retraining's last stage.
  const auto started = job.started;
  const auto stall = [&] { job.started = started - std::chrono::hours(1); };
  context_.on_note = [&](std::string_view note) {
    if (note.starts_with("trial 2:")) job.started = started;
  };
  context_.on_progress = [&](const Progress& progress) {
    if (progress.task.starts_with("trial 2,") || progress.task == "retraining, stage 2 of 2") stall();
  };
  const SearchResult result = search(job, context_);
  EXPECT_LT(result.best.effort, 1);
  EXPECT_TRUE(result.retrained);
  EXPECT_THAT(result.model.layers[0].config.epochs, ElementsAre(18, testing::Lt(18U)));
}

TEST_F(Searching, SaysSoWhenTheBudgetEndsBeforeTheFirstTrial) {
  SearchJob job = small_grid("a", false);
  job.options.budget = 1e-9;
  EXPECT_THAT([&] { search(job, context_); }, ThrowsWith("budget", "larger"));
}

TEST_F(Searching, RecordsADivergedTrial) {
  SearchJob job = small_grid("a", true);
  job.fixed.preset = Preset::table;
  job.fixed.optimizer = Optimizer::sgd;
  job.options.grid = {.levels = {0.3}, .rates = {1e12, 0.01}};
  const SearchResult result = search(job, context_);
  EXPECT_EQ(result.trials[0].result.status, Status::diverged);
  EXPECT_EQ(result.best.number, 2U);
  EXPECT_THAT(read_file(job.folder / "trials.csv"), testing::HasSubstr(",diverged,,"));

  job.folder = folder_ / "b";
  job.options.grid.rates = {1e12};
  EXPECT_THAT([&] { search(job, context_); }, ThrowsWith<DivergedError>("every trial"));
}

TEST_F(Searching, DenoisingScoresTheMeanAsOneWhateverTheColumnsUnits) {
  Matrix values = classes_of_rows(2000, false).rows.to_matrix();
  for (std::size_t i = 0; i < values.rows(); ++i) values(i, 0) *= 1e4F;
  const SearchJob job{Dataset{Rows(values)}};
  const SearchRows rows = rows_of(job);
  const TrialScorer scorer(set_up(job, rows, {}), rows);
  const auto score = [&](Options options) {
    options.detector = false;
    return scorer.score(train(rows.training.rows, options, context_).model, 1, context_);
  };
  EXPECT_NEAR(score({.epochs = Counts{0}, .loss = Loss::by_column, .init_scale = 1e-6}), 1, 0.02);
  // Passing the rows through as they are scores 2 × 0.2.
  EXPECT_LT(score({.noise = Levels{0.6}, .epochs = Counts{20}, .loss = Loss::squared}), 0.45);
}

TEST(SearchOptions, ReadsTimes) {
  for (const auto& [text, seconds] : std::map<std::string, double>{
           {"90", 90}, {"2.5s", 2.5}, {"10m", 600}, {"10 min", 600}, {"1.5h", 5400}}) {
    SearchOptions options;
    set_option(options, "budget", text);
    EXPECT_EQ(options.budget, seconds);
  }
  for (const char* text : {"", "m", "0", "-3", "nan", "inf", "10x", "1h30m"}) {
    SearchOptions options;
    EXPECT_THAT([&] { set_option(options, "budget", text); }, ThrowsWith("10m")) << text;
  }
}

}  // namespace
}  // namespace cda
