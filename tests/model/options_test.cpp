#include "modality/presets.h"
#include "model/config.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;
using testing::ElementsAre;

Config resolved(std::string_view json, std::size_t rows = 200, std::size_t width = 10) {
  return resolve(options_from_json(json), summary_of(Rows(uniform_matrix(rows, width))));
}

TEST(Options, ReadTextAsPeopleTypeIt) {
  Options options;
  set_option(options, "noise", "0.3, 0.1");
  set_option(options, "batch-size", " 64");
  set_option(options, "corruption", "Salt_Pepper");
  set_option(options, "tied", "False");
  EXPECT_EQ(
      options,
      (Options{
          .noise = {{0.3, 0.1}}, .corruption = Corruption::salt_pepper, .batch_size = 64, .tied = false}));
}

TEST(Options, SurviveJson) {
  const Config config = resolved(R"({"seed": 18446744073709551615, "learning_rate": 1e-7, "units": null})");
  EXPECT_EQ(config.seed, 18446744073709551615U);
  EXPECT_EQ(overridden({}, options_from_json(to_json(config))), config);
}

TEST(Options, SayWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"nosie": 0.1})", "no option 'nosie'"},
      {R"({"preset": "papre"})", "one of auto, paper"},
      {R"({"units": -3})", "whole numbers"},
      {R"({"units": []})", "whole numbers"},
      {R"({"learning_rate": "nan"})", "finite"},
      {R"({"learning_rate": 0})", "more than 0"},
      {R"({"noise": [0.1, 0.3]})", "noisiest block first: 0.3,0.1"},
      {R"({"noise": -0.1})", "0 or more"},
      {R"({"noise": 1, "corruption": "mask"})", "less than 1"},
      {R"({"noise": [0.3, 0.1], "units": [1, 2, 3]})", "2 level(s) but units has 3"},
      {R"({"noise": [0.3, 0.1], "epochs": [1, 2, 3]})", "3 figures for 2"},
      {R"({"units": 0})", "0 units"},
      {R"({"units": [5, 99999999999]})", "between 1 and"},
      {R"({"batch_size": 0})", "1 or more"},
      {R"({"momentum": 1})", "less than 1"},
      {R"({"preset": "paper", "components": 3})", "cross-entropy needs"},
      {"[1]", "JSON object"}};
  for (const auto& wrong : cases)
    EXPECT_THAT([&] { resolved(wrong.first); }, ThrowsWith(wrong.second)) << wrong.first;
}

TEST(Presets, PaperIsThePapersBestModelOnRowsOfItsSize) {
  const Config config = resolved(R"({"preset": "paper"})", 30, 3072);
  EXPECT_THAT(config.noise, ElementsAre(0.3, 0.2, 0.1));
  EXPECT_THAT(config.units, ElementsAre(500, 500, 1000));
  EXPECT_EQ(config.batch_size, 20);
  EXPECT_EQ(config.precision, Precision::float32);
}

TEST(Presets, AutoFollowsTheWidth) {
  EXPECT_EQ(resolved("{}", 200, 10).preset, Preset::table);
  EXPECT_EQ(resolved("{}", 200, 300).preset, Preset::fast);
}

TEST(Presets, AnyOneListSettlesTheBlocks) {
  EXPECT_EQ(resolved(R"({"noise": 0.2})").units.size(), 1);
  EXPECT_EQ(resolved(R"({"units": [4, 4, 4]})").noise.size(), 3);
  EXPECT_EQ(resolved(R"({"epochs": [1, 2, 3, 4]})").units.size(), 4);
  EXPECT_THAT(resolved(R"({"noise": [0.2, 0.2, 0], "epochs": 0})").epochs, ElementsAre(0, 0, 0));
  for (std::size_t total = 1; total < 30; ++total) {
    EXPECT_EQ(total_units(resolved(R"({"preset": "paper", "units": )" + std::to_string(total) + "}")), total);
  }
}

}  // namespace
}  // namespace cda
