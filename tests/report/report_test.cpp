#include "cda/report.h"

#include "cda/train.h"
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
  model.column_names = {"<b onclick=\"x\">", "âge"};
  EXPECT_THAT(report_html(model), testing::AllOf(HasSubstr("&#60;b onclick=&#34;x&#34;&#62;"),
                                                 HasSubstr(">âge<"), Not(HasSubstr("<b onclick"))));
}

TEST(Report, ShowsTheColumnsWithTheMostWeight) {
  Model model = train(Rows(test::uniform_matrix(20, 200)), {.preset = Preset::paper, .epochs = {{0}}}).model;
  model.layers[0].parameters.encoder(0, 170) = 1000;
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

}  // namespace
}  // namespace cda
