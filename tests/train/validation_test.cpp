#include <numeric>
#include <set>

#include "cda/features.h"
#include "cda/probe.h"
#include "cda/train.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;
using testing::ElementsAre;

/// Rows whose class is whether the first column is above a half.
Dataset labelled(std::size_t count, unsigned seed) {
  const Matrix values = uniform_matrix(count, 12, seed);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < count; ++i) texts.emplace_back(values(i, 0) > 0.5 ? "high" : "low");
  return {Rows(values), Labels::from_text(texts)};
}

/// So few rows for so many units that the validation loss soon rises.
TrainingJob overfitting_job() {
  return {.data = {labelled(8, 1).rows},
          .layers = {{.preset = Preset::table,
                      .noise = {{0.5, 0.5, 0.5}},
                      .units = {{4, 4, 60}},
                      .epochs = {{150, 30, 30}},
                      .learning_rate = 0.01,
                      .loss = Loss::by_column,
                      .rate_schedule = RateSchedule::constant,
                      .patience = 0}},
          .validation = Dataset{labelled(50, 2).rows}};
}

Autoencoder trained(TrainingJob job) {
  job.fits_detector = false;
  return train(job).model.layers.back();
}

TEST(EarlyStopping, ReturnsTheBestStateAlsoFromAnEarlierStage) {
  TrainingJob job = overfitting_job();
  job.layers[0].noise = {{0.5, 0, 0}};  // Training without noise only harms the first block's scorer.
  job.layers[0].units = {{60, 4, 4}};
  job.layers[0].learning_rate = 0.03;
  job.layers[0].loss = Loss::squared;
  int from_earlier_stages = 0;
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    job.layers[0].seed = seed;
    const Autoencoder layer = trained(job);
    ASSERT_EQ(layer.history.epochs.size(), 210);
    const auto best = std::ranges::min_element(layer.history.epochs, {}, &Epoch::validation_loss);
    const auto stage_start = std::ranges::find(layer.history.epochs, best->stage, &Epoch::stage);
    EXPECT_EQ(layer.history.kept_epochs[best->stage - 1], best - stage_start + 1);
    for (std::size_t later = best->stage; later < 3; ++later) EXPECT_EQ(layer.history.kept_epochs[later], 0);
    if (best->stage == 1) {
      ++from_earlier_stages;
      EXPECT_THAT(trained_levels(layer), ElementsAre(0.5, 0.5, 0.5));
    }
    Options replay = job.layers[0];
    replay.epochs = layer.history.kept_epochs;
    EXPECT_EQ(layer.members, trained({job.data, {replay}}).members);
  }
  EXPECT_GT(from_earlier_stages, 0);
}

TEST(EarlyStopping, EndsAStageWhenPatienceRunsOut) {
  TrainingJob job = overfitting_job();
  job.layers[0].patience = 3;
  const Autoencoder layer = trained(job);
  EXPECT_EQ(layer.history.epochs.size(),
            std::accumulate(layer.history.kept_epochs.begin(), layer.history.kept_epochs.end(),
                            std::size_t{3} * 3));
}

TEST(EarlyStopping, GoesByTheProbesErrorWhereThereAreLabels) {
  TrainingJob job{.data = labelled(60, 1),
                  .layers = {{.units = {{3, 3}}, .epochs = {{5}}, .validate_every = 2}},
                  .validation = labelled(80, 2)};
  const Model model = train(job).model;
  double least = 1;
  for (std::size_t i = 0; i < 10; ++i) {
    const Epoch& epoch = model.layers[0].history.epochs.at(i);
    EXPECT_EQ(epoch.validation_error.has_value(), i % 5 == 1 || i % 5 >= 3) << i;
    least = std::min(least, epoch.validation_error.value_or(1));
  }
  EXPECT_EQ(fit_probe(encode(model, job.data.rows), *job.data.labels, encode(model, job.validation->rows),
                      *job.validation->labels)
                .validation_error,
            least);
}

TEST(Retraining, ReplaysTheKeptEpochsOnAllRows) {
  TrainingJob job = overfitting_job();
  Options replay = job.layers[0];
  job.layers[0].retrain = true;
  const Autoencoder with_second_set = trained(job);
  replay.epochs = with_second_set.history.kept_epochs;
  const Dataset all{job.data.rows.followed_by(job.validation->rows)};
  replay.batch_size = with_second_set.config.batch_size;
  EXPECT_EQ(with_second_set.members, trained({all, {replay}}).members);

  job.layers[0].validation = 0.3;
  const Autoencoder with_held_out_rows = trained({all, job.layers});
  replay.epochs = with_held_out_rows.history.kept_epochs;
  EXPECT_EQ(with_held_out_rows.members, trained({all, {replay}}).members);
}

TEST(Validation, SaysWhatDoesNotFit) {
  TrainingJob job = overfitting_job();
  job.layers[0].validation = 0.2;
  EXPECT_THAT([&] { train(job); }, ThrowsWith("one or the other"));
  job.validation->rows = Rows(uniform_matrix(5, 3));
  EXPECT_THAT([&] { train(job); }, ThrowsWith("3 columns"));
  EXPECT_THAT([&] { train(job.data.rows, {.preset = Preset::fast, .early_stopping = true}); },
              ThrowsWith("needs validation"));
  EXPECT_THAT([&] { train(Rows(uniform_matrix(1, 3)), {.validation = 0.5}); }, ThrowsWith("too few rows"));
}

TEST(HoldOut, KeepsClassesInProportionAndGroupsWhole) {
  std::vector<std::string> texts(100, "common");
  std::fill_n(texts.begin(), 20, "rare");
  texts[99] = "single";
  Dataset data{Rows(uniform_matrix(100, 2)), Labels::from_text(texts)};
  const Split split = hold_out(data, 0.25, 3);
  EXPECT_EQ(split.validation.size(), 25);
  EXPECT_EQ(std::ranges::count_if(split.validation, [](std::size_t row) { return row < 20; }), 5);
  EXPECT_EQ(split.training.back(), 99);
  EXPECT_NE(split.validation, hold_out(data, 0.25, 4).validation);

  for (int row = 0; row < 100; ++row) data.groups.push_back(row / 5);
  const Dataset held = data.select(hold_out(data, 0.25).validation);
  EXPECT_EQ(held.rows.count(), 25);
  EXPECT_EQ(std::set(held.groups.begin(), held.groups.end()).size(), 5);
  data.labels->codes.pop_back();
  EXPECT_THAT([&] { hold_out(data, 0.25); }, ThrowsWith("100 rows but 99 labels"));
}

TEST(Checkpoints, ResumeAStackFromAnywhereInValidationAndRetraining) {
  const Options options{
      .preset = Preset::fast, .units = {{5, 6}}, .epochs = {{2}}, .init_scale = 2, .validation = 0.3};
  TrainingJob job{labelled(40, 1), {options, options}};
  job.layers[0].schedule = Schedule::independent;
  job.layers[1].schedule = Schedule::alternating;
  job.data.labels.reset();
  int reports = 0;
  const std::string unbroken =
      serialize(train(job, {.on_progress = [&](const Progress&) { ++reports; }}).model);
  std::uint64_t saved_steps = 0;
  for (int stop = 1; stop <= reports; ++stop) {
    const test::Folder folder;
    const Checkpointing checkpointing{.path = folder / "c", .resume = true};
    int calls = 0;
    EXPECT_THROW(train(job, {.cancelled = [&] { return ++calls >= stop; }}, checkpointing), Cancelled);
    const Trained resumed = train(job, {}, checkpointing);
    ASSERT_TRUE(serialize(resumed.model) == unbroken) << stop;
    ASSERT_GE(resumed.resumed_from_step, saved_steps) << "a later stop lost work: " << stop;
    saved_steps = resumed.resumed_from_step;
  }
}

}  // namespace
}  // namespace cda
