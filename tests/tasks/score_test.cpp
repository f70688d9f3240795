#include "cda/tasks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cda/train.h"
#include "support/support.h"

namespace cda {
namespace {

/// Rows in [0, 1] whose columns all follow the first.
Matrix related_rows(std::size_t count, unsigned seed = 0) {
  Matrix rows = test::uniform_matrix(count, 4, seed);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 1; j < rows.cols(); ++j) rows(i, j) = 0.95F * rows(i, 0) + 0.05F * rows(i, j);
  }
  return rows;
}

Options small(Preset preset) {
  return {.preset = preset, .units = {{6, 6}}, .epochs = std::vector<std::size_t>{2}};
}

/// A table's one hidden layer, beside which a detector is trained.
Options with_detector() {
  Options options = small(Preset::table);
  options.loss = Loss::by_column;
  return options;
}

class ScoreOfEachPreset : public testing::TestWithParam<Preset> {};

TEST_P(ScoreOfEachPreset, ScoresSurviveTheFileAndIgnoreOtherRows) {
  const Model model = train(Rows(related_rows(30)), small(GetParam())).model;
  ASSERT_TRUE(model.detector);
  EXPECT_FALSE(model.detector->layer);
  const Rows rows(related_rows(140, 1));
  const Scores all = score(model, rows);
  const Scores some = score(deserialize_model(serialize(model)), rows.select({139, 3}));
  EXPECT_NEAR(some.scores[0], all.scores[139], 1e-5 * all.scores[139]);
  EXPECT_NEAR(some.scores[1], all.scores[3], 1e-5 * all.scores[3]);
  EXPECT_EQ(some.p_values[1], all.p_values[3]);

  const Matrix parts = score_contributions(model, rows);
  const auto compared = model.detector->scores.values();
  for (std::size_t i = 0; i < rows.count(); ++i) {
    EXPECT_FLOAT_EQ(std::accumulate(parts.row(i).begin(), parts.row(i).end(), 0.0F), all.scores[i]);
    const auto as_odd = std::ranges::count_if(compared, [&](float other) { return other >= all.scores[i]; });
    EXPECT_DOUBLE_EQ(all.p_values[i] * static_cast<double>(compared.size() + 1),
                     static_cast<double>(as_odd + 1));
  }
}

INSTANTIATE_TEST_SUITE_P(Score, ScoreOfEachPreset,
                         testing::Values(Preset::paper, Preset::fast, Preset::table, Preset::counts));

TEST(Score, TheDetectorLeavesTheMainNetworkAsItIs) {
  const Rows rows(related_rows(12));
  Options without = with_detector();
  without.detector = false;
  const Model plain = train(rows, without).model;
  const Model full = train(rows, with_detector()).model;
  EXPECT_FALSE(plain.detector->layer);
  EXPECT_TRUE(full.detector->layer);
  EXPECT_EQ(plain.layers[0].members, full.layers[0].members);
}

TEST(Score, TakesOneTrainingRowGapsAndWildValues) {
  const Model model = train(Rows(related_rows(1)), small(Preset::table)).model;
  Matrix rows = related_rows(2);
  rows(0, 1) = std::nanf("");
  rows(1, 2) = 3e38F;
  const Matrix parts = score_contributions(model, Rows(rows));
  EXPECT_EQ(parts(0, 1), 0);
  EXPECT_EQ(std::ranges::max(parts.values()), parts(1, 2));
  EXPECT_TRUE(std::isfinite(parts(1, 2)));
}

TEST(Score, NotesPValuesFromRowsThatWereLearntFrom) {
  const auto notes_with = [](double validation, bool retrain) {
    Options options = small(Preset::paper);
    options.validation = validation;
    options.retrain = retrain;
    const Rows rows(related_rows(100));
    std::string notes;
    score(train(rows, options).model, rows, {.on_note = [&](std::string_view note) { notes += note; }});
    return notes;
  };
  EXPECT_THAT(notes_with(0, false), testing::HasSubstr("optimistic"));
  EXPECT_THAT(notes_with(0.3, true), testing::HasSubstr("optimistic"));
  EXPECT_EQ(notes_with(0.3, false), "");
}

TEST(Score, ARunStoppedInTheDetectorResumesAfterTheMainNetwork) {
  const test::Folder folder;
  const Rows rows(related_rows(12));
  const Checkpointing checkpointing{.path = folder / "checkpoint", .resume = true};
  bool reached = false;
  const Context stopping{.on_progress = [&](const Progress& p) { reached = p.task.starts_with("detector"); },
                         .cancelled = [&] { return reached; }};
  EXPECT_THROW(train(rows, with_detector(), stopping, checkpointing), Cancelled);
  const Trained resumed = train(rows, with_detector(), {}, checkpointing);
  EXPECT_EQ(resumed.resumed_from_step, resumed.steps);
  EXPECT_EQ(serialize(resumed.model), serialize(train(rows, with_detector()).model));
}

TEST(Score, TrainingInPartsDropsAStaleCalibration) {
  const Rows rows(related_rows(30));
  OnlineTrainer trainer(train(rows, small(Preset::paper)).model);
  trainer.pass(rows);
  const Scores result = score(trainer.model(), rows);
  EXPECT_GT(result.scores[0], 0);
  EXPECT_TRUE(std::isnan(result.p_values[0]));
}

TEST(Score, ADamagedCalibrationIsRefused) {
  Model model = train(Rows(related_rows(30)), small(Preset::paper)).model;
  std::ranges::reverse(model.detector->scores.values());
  EXPECT_THAT([&] { deserialize_model(serialize(model)); }, test::ThrowsWith("anomaly"));
}

}  // namespace
}  // namespace cda
