#include <cmath>

#include "cda/features.h"
#include "cda/train.h"
#include "core/product.h"
#include "engine/comparison.h"
#include "model/transform.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;

const Rows stack_rows(uniform_matrix(60, 10));
const Options lower{.preset = Preset::paper, .noise = {{0.3, 0.1}}, .units = {{4, 5}}, .epochs = {{2}}};
const Options upper{.preset = Preset::paper, .noise = {{0.2, 0.1}}, .units = {{3, 4}}, .epochs = {{3}}};

TEST(Stack, ALayerLearnsFromTheFeaturesBelow) {
  const Model stack = train({{stack_rows}, {lower, upper}}).model;
  const Model first = train(stack_rows, lower).model;
  const Rows features(encode(first, stack_rows));
  const Model second = train(features, upper).model;
  EXPECT_EQ(encode(stack, stack_rows, {}, {.layer = 1}), encode(first, stack_rows));
  EXPECT_EQ(encode(stack, stack_rows, {}, {.layer = 2}), encode(second, features));

  const Matrix all = encode(stack, stack_rows);
  const Matrix block = encode(stack, stack_rows, {}, {.layer = 2, .block = 2});
  ASSERT_EQ(all.cols(), 16);
  EXPECT_THAT(block.row(7), testing::ElementsAreArray(&all(7, 12), 4));
  EXPECT_EQ(decode(stack, Rows(all)), reconstruct(first, stack_rows));
  EXPECT_THAT([&] { encode(stack, stack_rows, {}, {.block = 3}); }, ThrowsWith("no block 3", "1 to 2"));
}

TEST(Stack, ThresholdedUnitsHandUpTheLogOfTheirResponse) {
  const Options options{.preset = Preset::fast, .units = {{4, 5}}, .epochs = {{2}}};
  const Model stack = deserialize_model(serialize(train({{stack_rows}, {options, options}}).model));
  const Autoencoder& first = stack.layers[0];
  Matrix handed_up =
      multiply(transformed(first.transforms, stack_rows, 0, 60).values, transposed(first.tensor("encoder")));
  for (std::size_t j = 0; j < 9; ++j) {
    float squares = 0;  // The responses are centred.
    for (std::size_t i = 0; i < 60; ++i) squares += handed_up(i, j) * handed_up(i, j);
    for (std::size_t i = 0; i < 60; ++i)
      handed_up(i, j) = std::log(std::abs(handed_up(i, j)) / std::sqrt(squares / 60) + 0.3F);
  }
  EXPECT_LT(relative_difference(encode(stack, stack_rows, {}, {.layer = 2}).values(),
                                encode({{stack.layers[1]}, {.width = 9}}, Rows(handed_up)).values()),
            1e-4);
}

TEST(Stack, ARelayHandsUpTheInputsBesideTheFeatures) {
  const Options plain{.preset = Preset::table, .units = {{4, 5}}, .epochs = {{2}}, .loss = Loss::squared};
  Options relaying = plain;
  relaying.relay = 0.25;
  const Model stack = deserialize_model(serialize(train({{stack_rows}, {relaying, plain}}).model));
  const Matrix features = encode(stack, stack_rows, {}, {.layer = 1});
  EXPECT_EQ(features, encode(train(stack_rows, plain).model, stack_rows));

  const Matrix inputs = transformed(stack.layers[0].transforms, stack_rows, 0, 60).values;
  Matrix handed_up(60, 19);
  for (std::size_t i = 0; i < 60; ++i) {
    for (std::size_t j = 0; j < 19; ++j) handed_up(i, j) = j < 9 ? features(i, j) : inputs(i, j - 9) / 4;
  }
  const Matrix above = encode({{stack.layers[1]}, {.width = 19}}, Rows(handed_up));
  EXPECT_EQ(encode(stack, stack_rows, {}, {.layer = 2}), above);
  EXPECT_THAT(encode(stack, stack_rows).row(3).subspan(9), testing::ElementsAreArray(above.row(3)));
  EXPECT_THAT([] { train(stack_rows, {.preset = Preset::paper, .relay = 1}); }, ThrowsWith("squared loss"));
}

TEST(Stack, TheBestPresetTakesOneRowAndConstantColumns) {
  Matrix constant_columns = uniform_matrix(7, 5);
  for (std::size_t i = 0; i < 7; ++i) constant_columns(i, 0) = constant_columns(i, 3) = 0.25F;
  for (const Matrix& data : {constant_columns, uniform_matrix(1, 5), Matrix(9, 1, 0.5F)}) {
    const Model model = train(Rows(data), {.preset = Preset::best, .epochs = {{3}}}).model;
    const Matrix features = encode(model, Rows(data));
    EXPECT_EQ(model.layers.size(), 2);
    EXPECT_THAT(features.values(), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(100))));
  }
  EXPECT_THAT([] { layers_from_json(R"({"layers": 1, "preset": "best"})"); }, ThrowsWith("two layers"));
}

TEST(Stack, TakesOptionsForEachLayerFromJson) {
  const auto layers =
      layers_from_json(R"({"seed": 1, "tied": true, "layers": [{"units": 5}, {"seed": 3}]})", {.seed = 2});
  EXPECT_THAT(layers, testing::ElementsAre(Options{.units = {{5}}, .seed = 2, .tied = true},
                                           Options{.seed = 3, .tied = true}));
  EXPECT_EQ(layers_from_json(R"({"layers": 3})").size(), 3);
  EXPECT_THAT([] { layers_from_json(R"({"layers": 1000})"); }, ThrowsWith("between 1 and 16"));
  EXPECT_THAT(
      [] {
        train({{stack_rows}, {lower, {.noise = {{0.1, 0.2}}}}});
      },
      ThrowsWith("layer 2: noise levels"));
}

TEST(GoingOn, FromAFirstStageEqualsTrainingInOneRun) {
  const Model first_stage =
      train(stack_rows, {.preset = Preset::paper, .noise = {{0.3}}, .units = {{9}}, .epochs = {{2}}}).model;
  Options rest = lower;
  rest.epochs = {{0, 2}};
  const Autoencoder went_on =
      train({.data = {stack_rows}, .layers = {rest}, .start = first_stage}).model.layers[0];
  EXPECT_EQ(went_on.members, train(stack_rows, lower).model.layers[0].members);
  EXPECT_EQ(went_on.history.epochs.size(), 4);
}

TEST(GoingOn, KeepsTheModelsOptionsAndPreparationOnNewRows) {
  const Model start =
      train(stack_rows, {.noise = {{0.7, 0.1}}, .units = {{6, 7}}, .epochs = {{2}}, .learning_rate = 0.01})
          .model;
  TrainingJob job{
      .data = {Rows(uniform_matrix(30, 10, 5, 0, 3))}, .layers = {{.epochs = {{2}}}}, .start = start};
  const Autoencoder layer = train(job).model.layers[0];
  EXPECT_EQ(layer.config, start.layers[0].config);
  EXPECT_EQ(layer.transforms, start.layers[0].transforms);
  EXPECT_NE(layer.members, start.layers[0].members);
  job.layers[0].units = {{20}};
  EXPECT_THAT([&] { train(job); }, ThrowsWith("total of the units cannot change"));
}

TEST(Targets, TeachAwayAFaultThatNoNoiseModels) {
  const auto faulty = [](Matrix values) {
    for (float& value : values.values()) value = 0.9F - 0.5F * value;
    return Rows(std::move(values));
  };
  const Matrix clean = uniform_matrix(300, 6);
  const Matrix unseen = uniform_matrix(50, 6, 1);
  for (const Preset preset : {Preset::fast, Preset::table}) {
    const Model model = train({.data = {faulty(clean)},
                               .layers = {{.preset = preset, .epochs = {{40}}, .detector = false}},
                               .targets = Rows(clean)})
                            .model;
    EXPECT_LT(relative_difference(reconstruct(model, faulty(unseen)).values(), unseen.values()), 0.1);
  }
  EXPECT_THAT([&] { train({.data = {stack_rows}, .targets = Rows(clean)}); },
              ThrowsWith("60 rows of 10", "300 rows of 6"));
}

}  // namespace
}  // namespace cda
