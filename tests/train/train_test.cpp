#include "cda/train.h"

#include <cmath>

#include "cda/features.h"
#include "core/product.h"
#include "engine/comparison.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;

const Rows rows(uniform_matrix(61, 23));

Options small(Preset preset, std::vector<std::size_t> epochs) {
  // The large start makes every thresholded unit fire on these few rows.
  return {.preset = preset,
          .noise = {{0.4, 0.1}},
          .units = {{9, 14}},
          .epochs = epochs,
          .batch_size = 20,
          .init_scale = 2,
          .cross_validate = false};
}

Autoencoder trained(Options options, const Context& context = {}, const Rows& data = rows) {
  options.detector = false;
  return train(data, options, context).model.layers[0];
}

/// Cancels at the `calls`th report from within a stage.
Context cancelling_after(int calls) {
  const auto left = std::make_shared<int>(calls);
  return {.on_progress = [=](const Progress& progress) { *left -= progress.loss.has_value(); },
          .cancelled = [=] { return *left <= 0; }};
}

class EachPreset : public testing::TestWithParam<Preset> {};
INSTANTIATE_TEST_SUITE_P(Train, EachPreset, testing::Values(Preset::paper, Preset::fast, Preset::table));

TEST_P(EachPreset, AFrozenBlockKeepsItsBits) {
  const Autoencoder before = trained(small(GetParam(), {2, 0}));
  const Autoencoder after = trained(small(GetParam(), {2, 3}));
  for (const Tensor& tensor : after.network.tensors) {
    const auto is_same = [&](std::size_t first, std::size_t count) {
      return std::ranges::equal(std::span(before.members[0]).subspan(tensor.offset + first, count),
                                std::span(after.members[0]).subspan(tensor.offset + first, count));
    };
    if (tensor.is_by_unit) {
      const std::size_t frozen = tensor.size() / 23 * 9;
      EXPECT_TRUE(is_same(0, frozen)) << tensor.name;
      EXPECT_EQ(is_same(frozen, tensor.size() - frozen), tensor.is_bias && GetParam() == Preset::fast)
          << tensor.name;
    } else {
      EXPECT_EQ(is_same(0, tensor.size()), tensor.is_bias && GetParam() == Preset::fast) << tensor.name;
    }
  }
}

TEST_P(EachPreset, StageOneIsOnePlainAutoencoder) {
  Options plain = small(GetParam(), {3});
  plain.noise = {{0.4}};
  plain.units = {{23}};
  EXPECT_EQ(trained(small(GetParam(), {3, 0})).members, trained(plain).members);
}

TEST_P(EachPreset, FollowsTheReferenceThroughBothStages) {
  const Options options = small(GetParam(), {2, 2});
  EXPECT_LT(relative_difference(trained(options).members[0],
                                trained(options, {.device = Device::reference}).members[0],
                                trained(small(GetParam(), {0, 0})).members[0]),
            1e-3);
}

TEST_P(EachPreset, ResumesToTheSameBytesFromAnyPause) {
  const Options options = small(GetParam(), {2, 2});
  const std::string unbroken = serialize(train(rows, options).model);
  for (int calls = 1; calls <= 6; ++calls) {
    const test::Folder folder;
    const Checkpointing checkpointing{.path = folder / "c", .resume = true};
    EXPECT_THROW(train(rows, options, cancelling_after(calls), checkpointing), Cancelled);
    const Trained resumed = train(rows, options, {}, checkpointing);
    EXPECT_GT(resumed.resumed_from_step, 0);
    EXPECT_EQ(resumed.steps, 16);
    EXPECT_TRUE(serialize(resumed.model) == unbroken) << calls;
  }
}

TEST_P(EachPreset, TrainsOnOneRowAndOnConstantColumns) {
  Matrix constant_columns = uniform_matrix(7, 5);
  for (std::size_t i = 0; i < 7; ++i) constant_columns(i, 0) = constant_columns(i, 3) = 0.25F;
  for (const Matrix& data : {constant_columns, uniform_matrix(1, 5), Matrix(9, 1, 0.5F)}) {
    const Model model = train(Rows(data), {.preset = GetParam()}).model;
    EXPECT_NEAR(reconstruct(model, Rows(data))(0, 0), data(0, 0), 0.1);
  }
}

TEST(Train, DefaultsDenoiseASmallTable) {
  // 10 columns of unlike scales, from 2 factors.
  const Matrix mixing = uniform_matrix(2, 10, 1, -1, 1);
  const auto table = [&](unsigned seed, float noise) {
    Matrix data = multiply(uniform_matrix(200, 2, seed, -1, 1), mixing);
    const Matrix jitter = uniform_matrix(200, 10, 9, -1, 1);
    for (std::size_t i = 0; i < 2000; ++i)
      data.values()[i] = 50 * (data.values()[i] + noise * jitter.values()[i]);
    return data;
  };
  const Model model = train(Rows(table(2, 0)), {.members = 2}).model;
  const Matrix clean = table(3, 0);
  const Matrix noisy = table(3, 0.25);
  EXPECT_LT(relative_difference(reconstruct(model, Rows(noisy)).values(), clean.values()),
            0.8 * relative_difference(noisy.values(), clean.values()));
}

TEST(Train, ThreadsChangeOnlyTheRounding) {
  const Rows wide(uniform_matrix(200, 150));
  const Options options{
      .preset = Preset::paper, .noise = {{0.3, 0.1}}, .units = {{70, 140}}, .epochs = {{5}}};
  const Parameters one = trained(options, {.threads = 1}, wide).members[0];
  const Parameters three = trained(options, {.threads = 3}, wide).members[0];
  EXPECT_EQ(three, trained(options, {.threads = 3}, wide).members[0]);
  for (std::size_t i = 0; i < one.size(); ++i) {
    ASSERT_NEAR(one[i], three[i], 1e-5);
  }
}

TEST(Train, StartsFromGlorotsUniformWeights) {
  Options options = small(Preset::paper, {0});
  options.init_scale.reset();
  const Matrix weights = trained(options).tensor("encoder");
  EXPECT_NEAR(std::ranges::max(weights.values()), std::sqrt(6.0 / 46), 0.01);
  EXPECT_NEAR(std::ranges::min(weights.values()), -std::sqrt(6.0 / 46), 0.01);
  options.seed = 1;
  EXPECT_NE(trained(options).tensor("encoder"), weights);
}

TEST(Train, RefusesTheCheckpointOfAnotherRun) {
  const test::Folder folder;
  const Checkpointing checkpointing{.path = folder / "c", .every_seconds = 0, .resume = true};
  const Options options = small(Preset::paper, {1, 1});
  EXPECT_EQ(train(rows, options, {}, checkpointing).resumed_from_step, 0);
  EXPECT_THAT([&] { train(Rows(uniform_matrix(61, 23, 1)), options, {}, checkpointing); },
              ThrowsWith("other data"));
  EXPECT_THAT(
      [&] {
        train(rows, small(Preset::paper, {1, 2}), {}, checkpointing);
      },
      ThrowsWith("options (epochs)"));
}

TEST(Train, SaysWhereBadInputLies) {
  Matrix data = uniform_matrix(5, 4);
  data(2, 1) = 7;
  EXPECT_THAT([&] { train(Rows(data), {.preset = Preset::paper}); },
              ThrowsWith("[0, 1]", "7 at row 3, column 2"));
  const Model model = train(rows, small(Preset::paper, {0})).model;
  EXPECT_THAT([&] { encode(model, Rows(data)); }, ThrowsWith("4 columns", "trained on 23"));
  EXPECT_THAT([&] { decode(model, Rows(data)); }, ThrowsWith("4 columns", "23 features"));
}

TEST(Train, EndsWithAdviceWhenTheLossDiverges) {
  Options options = small(Preset::table, {100000});
  options.optimizer = Optimizer::sgd;
  options.learning_rate = 1e4;
  EXPECT_THAT([&] { train(rows, options); },
              ThrowsWith<DivergedError>("stage 1 of 2", "Lower the learning rate"));
}

TEST(OnlineTrainer, PassesEqualEpochsAndKeepTheOptimisersState) {
  Options options = small(Preset::table, {2, 1});
  options.rate_schedule = RateSchedule::constant;
  OnlineTrainer trainer(rows, options);
  trainer.pass(rows);
  trainer = OnlineTrainer::deserialize(trainer.serialize());
  EXPECT_THROW(trainer.pass(rows, 2, cancelling_after(1)), Cancelled);
  trainer.pass(rows);
  trainer.pass(rows, 2);
  Model at_once = train(rows, options).model;
  at_once.detector.reset();
  EXPECT_TRUE(serialize(trainer.model()) == serialize(at_once));
  EXPECT_THAT([&] { trainer.pass(rows, 3); }, ThrowsWith("from 1 to 2"));
}

}  // namespace
}  // namespace cda
