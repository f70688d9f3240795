#include "cda/report.h"

#include "cda/train.h"
#include "report/curves.h"
#include "support/support.h"

namespace cda {
namespace {

using testing::HasSubstr;
using testing::Not;

Model small_model(const Rows& rows) {
  return train(rows, {.units = {{3, 4}}, .epochs = {{2}}, .examples = 3}, {.threads = 1}).model;
}

TEST(Report, KeepsColumnNamesAsText) {
  Model model = small_model(Rows(test::uniform_matrix(20, 2)));
  model.schema.names.names = {"<b onclick=\"x\">", "âge"};
  EXPECT_THAT(report_html(model), testing::AllOf(HasSubstr("&#60;b onclick=&#34;x&#34;&#62;"),
                                                 HasSubstr(">âge<"), Not(HasSubstr("<b onclick"))));
}

TEST(Report, ShowsTheColumnsWithTheMostWeight) {
  Model model = train(Rows(test::uniform_matrix(20, 200)), {.preset = Preset::paper, .epochs = {{0}}}).model;
  model.layers[0].members[0][170] = 1000;
  const std::string page = report_html(model);
  EXPECT_THAT(page, HasSubstr("Of 200 columns, these 48"));
  EXPECT_THAT(page, HasSubstr(">171<"));
}

TEST(Report, TakesTheImageShapeFromSamplesWhereTheModelHasNone) {
  const Matrix values = test::uniform_matrix(20, 36);
  const Model model = small_model(Rows(values));
  EXPECT_THAT(report_html(model), Not(HasSubstr("pixel space")));
  EXPECT_THAT(report_html(model, {.samples = Rows(values, "images", ImageShape{6, 6})}),
              HasSubstr("pixel space"));
  EXPECT_THAT(report_html(model, {.samples = Rows(values, "series", ImageShape{18, 2})}),
              Not(HasSubstr("pixel space")));
}

Autoencoder with_stages(const std::vector<std::size_t>& stages, const Config& config) {
  Autoencoder layer{config};
  for (const std::size_t stage : stages) layer.history.epochs.push_back({stage});
  return layer;
}

TEST(Curves, TheKeptEpochIsInTheLastStageThatKeptAny) {
  Autoencoder layer = with_stages({1, 1, 1, 2, 2, 3}, {.epochs = {4, 4, 4}});
  EXPECT_EQ(kept_epoch(layer), 5);
  layer.history.kept_epochs = {2, 1, 0};
  EXPECT_EQ(kept_epoch(layer), 3);
  layer.history.kept_epochs = {2, 0, 0};
  EXPECT_EQ(kept_epoch(layer), 1);
  layer.history.kept_epochs = {0, 0, 0};
  EXPECT_FALSE(kept_epoch(layer));

  Autoencoder trained_further = with_stages({1, 1, 1, 1, 1}, {.epochs = {3}});
  trained_further.history.kept_epochs = {2};
  EXPECT_EQ(kept_epoch(trained_further), 3);
}

TEST(Curves, MarkTheTurnsOfAlternatingBlocks) {
  const auto marks = stage_marks(with_stages(
      {1, 1, 1, 1, 1, 1}, {.units = {1, 1}, .schedule = Schedule::alternating, .switch_every = 2}));
  EXPECT_THAT(marks, testing::ElementsAre(testing::FieldsAre(2.5, "block 2", std::nullopt),
                                          testing::FieldsAre(4.5, "block 1", std::nullopt)));
}

TEST(Report, NeedsANameForEachModel) {
  const Model model = small_model(Rows(test::uniform_matrix(20, 2)));
  EXPECT_THAT([&] { report_html(model, {.names = {"a", "b"}}); }, test::ThrowsWith("1 model but 2 names"));
}

}  // namespace
}  // namespace cda
