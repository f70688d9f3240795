#include "cda/report.h"

#include <algorithm>
#include <cmath>

#include "cda/train.h"
#include "support/support.h"

namespace cda {
namespace {

using testing::ElementsAre;

/// The paper's network on rows of `width`, with its initial weights.
Model initial_model(std::size_t width, const std::vector<std::size_t>& units,
                    std::optional<ImageShape> image = {}) {
  const Rows rows(test::uniform_matrix(8, width), "rows", image);
  return train(rows, {.preset = Preset::paper, .units = units, .epochs = {{0}}, .seed = 5}, {.threads = 1})
      .model;
}

/// The encoder's weights, in place.
struct Encoder {
  std::span<float> values() const { return {first, rows * cols}; }
  std::span<float> row(std::size_t unit) const { return {first + unit * cols, cols}; }
  float& operator()(std::size_t unit, std::size_t input) const { return row(unit)[input]; }

  float* first;
  std::size_t rows;
  std::size_t cols;
};

Encoder weights_of(Model& model) {
  return {model.layers[0].members[0].data(), model.layers[0].network.units(), model.layers[0].network.inputs};
}

std::vector<BlockStatistics> blocks_of(const Model& model, const DiagnosticOptions& options = {}) {
  return diagnose({&model, 1}, options, {.threads = 1}).blocks.at(0);
}

/// Of a model whose one filter has these weights, and 0 elsewhere.
BlockStatistics of_filter(const ImageShape& shape,
                          const std::vector<std::pair<std::size_t, float>>& weights) {
  Model model = initial_model(shape.height * shape.width * shape.channels, {1}, shape);
  std::ranges::fill(weights_of(model).values(), 0);
  for (const auto& [input, weight] : weights) weights_of(model)(0, input) = weight;
  return blocks_of(model).at(0);
}

TEST(Diagnostics, RadiusIsHalfTheDistanceBetweenTwoPixels) {
  // At (0, 1) and (6, 9) of 10 × 12, in different channels.
  const BlockStatistics planar = of_filter({10, 12, 3, true}, {{1, 2}, {240 + 81, -2}});
  EXPECT_NEAR(planar.radius.value(), 5, 1e-9);
  EXPECT_NEAR(planar.effective_inputs.value(), 2, 1e-9);
  EXPECT_NEAR(of_filter({10, 12, 3, false}, {{3, 2}, {3 * 81 + 2, -2}}).radius.value(), 5, 1e-9);
  EXPECT_NEAR(of_filter({10, 12}, {{17, 1e30F}}).radius.value(), 0, 1e-6);
}

TEST(Diagnostics, RadiusOfABlobWithstandsAFloorOfNoise) {
  constexpr double sigma = 2;
  for (const float floor : {0.0F, 0.08F}) {
    const Matrix noise = test::uniform_matrix(28, 28, 1, -1, 1);
    std::vector<std::pair<std::size_t, float>> blob;
    for (int i = 0; i < 28 * 28; ++i) {
      const double distance = std::hypot(i % 28 - 9, std::floor(i / 28.0) - 15);
      blob.emplace_back(i, std::exp(-distance * distance / (2 * sigma * sigma)) + floor * noise.values()[i]);
    }
    EXPECT_NEAR(of_filter({28, 28}, blob).radius.value(), sigma / std::sqrt(2), floor == 0 ? 1e-4 : 0.15);
  }
}

TEST(Diagnostics, EffectiveInputsIgnoreUnitsOfMeasurement) {
  Matrix table = test::uniform_matrix(30, 40);
  for (std::size_t i = 0; i < table.rows(); ++i) table(i, 0) *= 1000;
  Model model =
      train(Rows(table), {.noise = {{0.2}}, .units = {{3}}, .epochs = {{0}}, .standardize = true}).model;
  std::ranges::fill(weights_of(model).values(), 0);
  for (std::size_t unit = 0; unit < 3; ++unit)
    std::fill_n(weights_of(model).row(unit).data(), 3 + unit * unit, 1);
  const BlockStatistics block = blocks_of(model).at(0);
  EXPECT_NEAR(block.effective_inputs.value(), 4, 1e-5);  // The median of 3, 4 and 7.
  EXPECT_FALSE(block.radius);
}

TEST(Diagnostics, AnUntrainedModelIsAllUndertrained) {
  const BlockStatistics block = blocks_of(initial_model(64, {9}, ImageShape{8, 8})).at(0);
  EXPECT_EQ(block.undertrained, 1);
  EXPECT_FALSE(block.radius || block.effective_inputs || block.probe_error);
}

TEST(Diagnostics, UndertrainedUnitsAreUnturnedOrWeak) {
  Model model = initial_model(400, {1, 1, 1, 1, 16});
  model.schema.image.reset();
  const Encoder weights = weights_of(model);
  const Matrix initial = model.layers[0].tensor("encoder");
  // Each unit becomes `length` × its initial row, turned by `degrees` in the planes of neighbouring inputs.
  const auto set = [&](std::size_t unit, double degrees, double length) {
    const double angle = degrees * std::acos(-1) / 180;
    for (std::size_t i = 0; i < weights.cols; ++i) {
      const double across = i % 2 == 0 ? -initial(unit, i + 1) : initial(unit, i - 1);
      weights(unit, i) =
          static_cast<float>(length * (std::cos(angle) * initial(unit, i) + std::sin(angle) * across));
    }
  };
  for (std::size_t unit = 0; unit < 20; ++unit) set(unit, 90, unit < 16 ? 10 : 0);
  set(0, 58, 10);
  set(1, 62, 10);
  set(2, 90, 4.4);
  set(3, 90, 5.6);
  std::vector<double> shares;
  for (const BlockStatistics& block : blocks_of(model)) shares.push_back(block.undertrained);
  EXPECT_THAT(shares, ElementsAre(1, 0, 1, 0, 0.25));
}

TEST(Diagnostics, AnIndependentBlockIsNotWeakBesideAnother) {
  Model model = initial_model(400, {4, 4});
  std::ranges::copy(test::uniform_matrix(8, 400, 1, -1, 1).values(), weights_of(model).first);
  for (float& weight : weights_of(model).values().first(4 * 400)) weight /= 10;
  model.schema.image.reset();
  EXPECT_EQ(blocks_of(model)[0].undertrained, 1);
  model.layers[0].config.schedule = Schedule::independent;
  EXPECT_EQ(blocks_of(model)[0].undertrained, 0);
}

TEST(Diagnostics, FreshNoiseIsShapelessButARampOrASpotIsNot) {
  for (const bool planar : {false, true}) {
    const Matrix draws = test::uniform_matrix(1, 768, 2, -1, 1);
    std::vector<std::pair<std::size_t, float>> noise;
    std::vector<std::pair<std::size_t, float>> ramp;
    for (std::size_t i = 0; i < 768; ++i) {
      noise.emplace_back(i, draws(0, i));
      const std::size_t x = (planar ? i : i / 3) % 16;
      const std::size_t channel = planar ? i / 256 : i % 3;
      ramp.emplace_back(i, static_cast<float>(x) * (channel == 1 ? -1.0F : 1.0F));
    }
    const ImageShape shape{16, 16, 3, planar};
    EXPECT_EQ(of_filter(shape, noise).undertrained, 1);
    EXPECT_EQ(of_filter(shape, ramp).undertrained, 0);
    EXPECT_EQ(of_filter(shape, {noise.begin(), noise.begin() + 12}).undertrained, 0);
  }
}

/// Rows of two bits. The class is the pair, so one bit alone leaves a coin's toss.
Dataset two_bits(std::size_t count) {
  Matrix bits(count, 2);
  std::vector<std::string> classes;
  for (std::size_t i = 0; i < count; ++i) {
    bits(i, 0) = static_cast<float>(i & 1);
    bits(i, 1) = static_cast<float>((i >> 1) & 1);
    classes.push_back(std::to_string(i % 4));
  }
  return {Rows(bits), Labels::from_text(classes)};
}

/// One unit for each of `bits`, which it alone sees, at the given levels.
Model bit_reader(const std::vector<std::size_t>& bits, const std::vector<double>& levels, float gain,
                 Schedule schedule = Schedule::cascade) {
  Model model = initial_model(2, std::vector<std::size_t>(bits.size(), 1));
  model.layers[0].config.noise = levels;
  model.layers[0].config.schedule = schedule;
  model.layers[0].tensor("visible_bias") = Matrix(schedule == Schedule::independent ? bits.size() : 1, 2);
  std::ranges::copy(Matrix(bits.size(), 2).values(), weights_of(model).first);
  for (std::size_t unit = 0; unit < bits.size(); ++unit) weights_of(model)(unit, bits[unit]) = gain;
  return model;
}

TEST(Diagnostics, EachBlockIsProbedAlone) {
  Model model = bit_reader({0, 1}, {0.3, 0.1}, 4);
  weights_of(model)(1, 1) = 0;
  for (const auto& test : {std::optional<Dataset>(), std::optional(two_bits(8))}) {
    const Diagnostics found = diagnose({&model, 1}, {two_bits(80), test}, {.threads = 1});
    EXPECT_EQ(found.blocks[0][0].probe_error, 0.5);
    EXPECT_EQ(found.blocks[0][1].probe_error, 0.75);
    EXPECT_FALSE(found.concatenation);
  }
}

TEST(Concatenation, IsThePlainMeanOverPairsOfDifferentAutoencoders) {
  const std::vector<Model> models{bit_reader({0}, {0.1}, 3),
                                  bit_reader({1, 0}, {0.5, 0.1}, 4, Schedule::independent),
                                  bit_reader({1}, {0.1}, 5), bit_reader({0, 1}, {0.4, 0.2}, 6)};
  const Concatenation matrix = diagnose(models, {two_bits(80)}, {.threads = 1}).concatenation.value();
  EXPECT_THAT(matrix.levels, ElementsAre(0.1, 0.5));  // The cascade's blocks were not trained apart.
  EXPECT_THAT(matrix.errors(0, 0), ElementsAre(0.5, 0, 0));
  EXPECT_THAT(matrix.errors(0, 1), ElementsAre(0, 0, 0.5));
  EXPECT_EQ(matrix.errors(1, 0), matrix.errors(0, 1));
  EXPECT_DOUBLE_EQ(matrix.mean_error(0, 1).value(), 0.5 / 3);
  EXPECT_FALSE(matrix.mean_error(1, 1));

  EXPECT_FALSE(diagnose(models, {.data = two_bits(80), .concatenation = false}).concatenation);
  EXPECT_FALSE(diagnose(std::vector{models[0], models[0]}, {two_bits(80)}).concatenation);
}

TEST(Diagnostics, RefusesDataThatDoesNotSuit) {
  const std::vector<Model> models{bit_reader({0}, {0.1}, 3), initial_model(3, {2})};
  const Dataset data = two_bits(8);
  EXPECT_THAT([&] { diagnose({}); }, test::ThrowsWith("no models"));
  EXPECT_THAT([&] { diagnose(models, {data}); }, test::ThrowsWith("model 2", "2 columns"));
  EXPECT_THAT([&] { blocks_of(models[0], {.test = data}); }, test::ThrowsWith("need training rows"));
  EXPECT_THAT([&] { blocks_of(models[0], {data, Dataset{data.rows}}); }, test::ThrowsWith("no labels"));
  EXPECT_THAT(
      [&] {
        blocks_of(models[0], {Dataset{data.rows, two_bits(4).labels}});
      },
      test::ThrowsWith("8 rows but 4 labels"));
}

}  // namespace
}  // namespace cda
