#include <png.h>

#include <cmath>

#include "cda/text.h"
#include "io/png.h"
#include "io/sheet.h"
#include "report/chart.h"
#include "report/page.h"
#include "support/support.h"

namespace cda {
namespace {

using testing::HasSubstr;
using testing::Not;

std::size_t occurrences(const Html& part, std::string_view text) {
  std::size_t count = 0;
  for (auto at = part.markup.find(text); at != std::string::npos; at = part.markup.find(text, at + 1))
    ++count;
  return count;
}

Matrix one_row(const std::vector<float>& values) {
  Matrix row(1, values.size());
  std::ranges::copy(values, row.data());
  return row;
}

constexpr Pixel grey(std::uint8_t shade) {
  return {shade, shade, shade, 255};
}

TEST(Html, EscapesTextButNotMarkup) {
  EXPECT_EQ(html("<p>{}{}{:.1f}</p>", "<a href=\"x\">'&é{}", html("<br>"), 0.25F + 1).markup,
            "<p>&#60;a href=&#34;x&#34;&#62;&#39;&#38;é{}<br>1.2</p>");
}

TEST(Png, DecodesToThePicture) {
  Picture picture(2, 3);
  picture(0, 1) = {1, 2, 3, 255};
  picture(1, 2) = {250, 100, 0, 128};
  const std::string bytes = encode_png(picture);

  png_image image{.version = PNG_IMAGE_VERSION};
  ASSERT_TRUE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  Picture decoded(image.height, image.width);
  ASSERT_TRUE(png_image_finish_read(&image, nullptr, decoded.data(), 0, nullptr));
  EXPECT_EQ(decoded, picture);
}

TEST(ImageSheet, LaysTilesOutWithClearGaps) {
  Matrix rows(3, 2);
  rows(1, 1) = 9;  // Past white.
  rows(2, 0) = 1;
  const Picture sheet = image_sheet(rows, {.height = 1, .width = 2}, 2, Shades{0, 5});
  const Pixel clear{};
  EXPECT_EQ(sheet.cols(), 5);
  EXPECT_THAT(std::vector(sheet.values().begin(), sheet.values().end()),
              testing::ElementsAre(grey(0), grey(0), clear, grey(0), grey(255),  //
                                   clear, clear, clear, clear, clear,            //
                                   grey(51), grey(0), clear, clear, clear));
}

TEST(ImageSheet, ReadsBothOrdersOfChannels) {
  const Shades bytes{0, 255};
  const Picture interleaved = image_sheet(one_row({1, 2, 3, 4, 5, 6}), {1, 2, 3, false}, 1, bytes);
  EXPECT_EQ(interleaved(0, 1), (Pixel{4, 5, 6, 255}));
  EXPECT_EQ(image_sheet(one_row({1, 4, 2, 5, 3, 6}), {1, 2, 3, true}, 1, bytes), interleaved);
}

TEST(ImageSheet, PutsTwoChannelsSideBySide) {
  const Picture sheet = image_sheet(one_row({1, 3, 2, 4}), {1, 2, 2, false}, 1, Shades{0, 255});
  for (std::uint8_t x = 0; x < 4; ++x) EXPECT_EQ(sheet(0, x), grey(x + 1));
}

TEST(ImageSheet, DrawsAZeroWeightGrey) {
  const Picture sheet = image_sheet(one_row({-4, 0, 2}), {1, 3}, 1, std::nullopt);
  EXPECT_EQ(sheet(0, 0), grey(0));
  EXPECT_EQ(sheet(0, 1), grey(128));
  EXPECT_EQ(sheet(0, 2), grey(191));
  EXPECT_EQ(image_sheet(one_row({0}), {1, 1}, 1, std::nullopt)(0, 0), grey(128));
}

TEST(HeatMap, ShowsSignAsColourAndSizeAsOpacity) {
  const Picture map = heat_map(one_row({-9, 0, 1}), 5);
  EXPECT_GT(map(0, 0)[2], map(0, 0)[0]);
  EXPECT_GT(map(0, 2)[0], map(0, 2)[2]);
  EXPECT_EQ((std::array{map(0, 0)[3], map(0, 1)[3], map(0, 2)[3]}),
            (std::array<std::uint8_t, 3>{255, 0, 51}));
}

TEST(LineChart, DrawsEachSeriesAndMark) {
  const Html svg = draw({.series = {{"<one>", {{1, 5}, {2, NAN}, {3, 4}}}, {"two", {{1, 7}, {4, 2}}}},
                         .marks = {{2.5, "<next>"}, {99, "outside"}}});
  EXPECT_EQ(occurrences(svg, "<polyline"), 2);
  EXPECT_EQ(occurrences(svg, "<circle"), 4);
  EXPECT_EQ(occurrences(svg, "class=\"mark\""), 1);
  EXPECT_THAT(svg.markup, testing::AllOf(HasSubstr("&#60;one&#62;"), HasSubstr("&#60;next&#62;"),
                                         Not(HasSubstr("nan")), Not(HasSubstr(">1.5<"))));
}

TEST(LineChart, CentresASinglePoint) {
  for (const double y : {0.0, -3.0, 1e-30, 1e30}) {
    EXPECT_THAT(draw({.series = {{"", {{1, y}}}}}).markup, HasSubstr("cx=\"500.0\" cy=\"148.0\"")) << y;
  }
  EXPECT_EQ(draw({.series = {{"empty"}}}).markup, "");
}

TEST(LineChart, StaysSmallAndKeepsASpike) {
  LineChart chart{.series = {{"long"}}};
  for (int i = 1; i <= 50'000; ++i) {
    chart.series[0].points.push_back({1.0 * i, i == 12'345 ? 9.0 : 1.0});
    chart.marks.push_back({1.0 * i, "stage"});
  }
  const Html svg = draw(chart);
  EXPECT_LT(svg.markup.size(), 30'000);
  EXPECT_EQ(occurrences(svg, ",33.2 "), 1);  // The top of the plot, less its margin.
}

TEST(Summary, CountsInWords) {
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(1'234'567, "row"), "1,234,567 rows");
}

}  // namespace
}  // namespace cda
