#include <cmath>

#include "engine/reference/equations.h"
#include "model/parameters.h"
#include "support/support.h"
#include "train/schedule.h"

namespace cda {
namespace {

using reference::Weights;
using test::uniform_matrix;

/// Holds a batch's gradient against central differences. That of the first `frozen` units must be 0.
void expect_finite_differences(const Network& network, Weights weights, const Examples& examples,
                               const Objective& objective, std::size_t frozen) {
  const std::vector<std::size_t> batch{4, 0, 2, 5};
  Weights gradient;
  Weights unused;
  const auto mean_loss = [&](Weights& out) {
    return reference::loss_and_gradient(network, weights, examples, objective, {3, batch}, out) / 4;
  };
  mean_loss(gradient);

  double largest = 0;
  for_each_tensor(
      [&](std::string_view name, auto& tensor, const auto& derivatives) {
        for (std::size_t i = 0; i < tensor.values().size(); ++i) {
          double& theta = tensor.values()[i];
          const double start = theta;
          theta = start + 1e-6;
          const double above = mean_loss(unused);
          theta = start - 1e-6;
          const double slope = (above - mean_loss(unused)) / 2e-6;
          theta = start;
          const bool is_frozen =
              name != "visible_bias" && (name == "hidden_bias" ? i : i / tensor.cols()) < frozen;
          EXPECT_NEAR(derivatives.values()[i], is_frozen ? 0 : slope, is_frozen ? 0 : 1e-6) << name << i;
          if (name == "encoder") largest = std::max(largest, std::abs(derivatives.values()[i]));
        }
      },
      weights, gradient);
  EXPECT_GT(largest, 1e-3);
}

using GradientCase = std::tuple<Activation, Loss, bool, int>;
class Gradient : public testing::TestWithParam<GradientCase> {};

TEST_P(Gradient, AgreesWithFiniteDifferences) {
  const auto [activation, loss, tied, stage] = GetParam();
  const Network network{.activation = activation, .loss = loss};
  const Objective objective =
      stages_of({.noise = {0.5, 0.3, 0.1}, .units = {2, 3, 2}, .epochs = {1, 1, 1}}).at(stage).turns[0];
  const std::size_t frozen = std::array{0, 2, 5}.at(stage);
  const Weights weights = converted<double>(Parameters{uniform_matrix(7, 5, 1, -1, 2),
                                                       tied ? Matrix() : uniform_matrix(7, 5, 2, -1, 1),
                                                       uniform_matrix(1, 7, 3), uniform_matrix(1, 5, 4)});
  const Rows rows(uniform_matrix(6, 5));
  expect_finite_differences(network, weights, {rows, rows}, objective, frozen);
}

TEST(Head, HasAGradientThatAgreesWithFiniteDifferences) {
  const Weights weights =
      converted<double>(Parameters{uniform_matrix(7, 5, 1, -1, 2), uniform_matrix(7, 3, 2, -1, 1),
                                   uniform_matrix(1, 7, 3), uniform_matrix(1, 3, 4)});
  const std::vector<float> classes{0, 1, 2, 2, 1, 0};
  const Examples examples{Rows(uniform_matrix(6, 5)), Rows(std::span(classes), 1)};
  const Objective objective{
      {{0, 3, 0.3}, {.first = 3, .count = 4, .level = 0.3, .activation = Activation::rectifier}}};
  for (const double dropout : {0.0, 0.4}) {
    expect_finite_differences({.noise = {Corruption::gaussian}, .classifies = true, .dropout = dropout},
                              weights, examples, objective, 0);
  }
}

TEST(Head, DropsUnitsAtItsRateAndGivesTheLogLoss) {
  // Every unit is 1 and adds 1 / 1000 to the first class's score: L = log(1 + e^kept) for the second class.
  Weights weights{{1000, 1}, {1000, 2}, {1, 1000, 1}, {1, 2}};
  for (std::size_t unit = 0; unit < 1000; ++unit) weights.decoder(unit, 0) = 1e-3;
  const Rows ones(Matrix(1, 1, 1));
  const std::vector<std::size_t> batch{0};
  const auto kept = [&](double dropout, std::uint64_t step) {
    Weights gradient;
    const Network network{.activation = Activation::rectifier, .classifies = true, .dropout = dropout};
    return std::log(std::expm1(reference::loss_and_gradient(network, weights, {ones, ones}, {{{0, 1000}}},
                                                            {step, batch}, gradient)));
  };
  EXPECT_NEAR(kept(0, 0), 1, 1e-9);
  EXPECT_NEAR(kept(0.3, 0), 0.7, 0.05);
  EXPECT_NE(kept(0.3, 0), kept(0.3, 1));
}

INSTANTIATE_TEST_SUITE_P(Every, Gradient,
                         testing::Combine(testing::Values(Activation::sigmoid, Activation::rectifier,
                                                          Activation::thresholded),
                                          testing::Values(Loss::cross_entropy, Loss::squared),
                                          testing::Bool(), testing::Range(0, 3)));

TEST(Equations, GiveTheLossWorkedOutByHand) {
  // With x = (1, 0) and W = (2, −1):  y = σ(2), z = σ(2y, −y).
  Weights weights{{1, 2}, {}, {1, 1}, {1, 2}};
  weights.encoder(0, 0) = 2;
  weights.encoder(0, 1) = -1;
  const std::vector<float> x{1, 0};
  const Rows rows{std::span(x), 2};
  const std::vector<std::size_t> batch{0};
  Weights gradient;
  const auto sigma = [](double a) { return 1 / (1 + std::exp(-a)); };
  const double y = sigma(2);
  EXPECT_NEAR(reference::loss_and_gradient({}, weights, {rows, rows}, {{{0, 1}}}, {0, batch}, gradient),
              -std::log(sigma(2 * y)) - std::log(1 - sigma(-y)), 1e-12);
}

constexpr std::size_t cells = 40'000;

TEST(Noise, MasksNestAtTheirRates) {
  const Noise noise{Corruption::mask, 5};
  double high = 0;
  double low = 0;
  for (std::size_t i = 0; i < cells; ++i) {
    const Key key = noise.key(i / 2000, 0, i / 100 % 20);
    const bool hit_by_high = noise.corrupt(1, 0.4, key, i % 100) == 0;
    const bool hit_by_low = noise.corrupt(1, 0.1, key, i % 100) == 0;
    ASSERT_TRUE(hit_by_high || !hit_by_low);
    ASSERT_EQ(noise.corrupt(1, 0, key, i % 100), 1);
    high += hit_by_high;
    low += hit_by_low;
  }
  EXPECT_NEAR(high / cells, 0.4, 0.01);
  EXPECT_NEAR(low / cells, 0.1, 0.006);
}

TEST(Noise, IsFreshForEachSeedStepStreamAndRow) {
  const Noise noise;
  for (const Key other :
       {Noise{.seed = 1}.key(0, 0, 0), noise.key(1, 0, 0), noise.key(0, 1, 0), noise.key(0, 0, 1)}) {
    double agree = 0;
    for (std::size_t i = 0; i < cells; ++i) {
      agree += noise.corrupt(1, 0.5, noise.key(0, 0, 0), i) == noise.corrupt(1, 0.5, other, i);
    }
    EXPECT_NEAR(agree / cells, 0.5, 0.01);
  }
}

TEST(Noise, GaussianLevelsAreStandardDeviationsOfOneDraw) {
  const Noise noise{Corruption::gaussian};
  const Key key = noise.key(0, 0, 0);
  std::array<double, 5> moments{};
  for (std::size_t i = 0; i < cells; ++i) {
    const double n = (noise.corrupt(3, 0.8, key, i) - 3) / 0.8;
    ASSERT_NEAR(noise.corrupt(3, 0.2, key, i), 3 + 0.2 * n, 1e-12);
    for (std::size_t k = 0; k < moments.size(); ++k) moments[k] += std::pow(n, k) / cells;
  }
  EXPECT_NEAR(moments[1], 0, 0.02);
  EXPECT_NEAR(moments[2], 1, 0.03);
  EXPECT_NEAR(moments[4], 3, 0.2);
}

TEST(Noise, SaltAndPepperAreEquallyLikely) {
  const Noise noise{Corruption::salt_pepper, 0, -2, 7};
  std::map<double, double> shares;
  for (std::size_t i = 0; i < cells; ++i)
    shares[noise.corrupt(0.5, 0.3, noise.key(0, 0, 0), i)] += 1.0 / cells;
  EXPECT_EQ(shares.size(), 3);
  EXPECT_NEAR(shares[-2], 0.15, 0.01);
  EXPECT_NEAR(shares[7], 0.15, 0.01);
}

}  // namespace
}  // namespace cda
