#include <cmath>

#include <numeric>
#include "engine/reference/equations.h"
#include "model/layer.h"
#include "model/network.h"
#include "support/networks.h"
#include "support/support.h"
#include "train/schedule.h"

namespace cda {
namespace {

using reference::Vector;

/// Holds a batch's gradient against central differences, for some parameters of each tensor.
void expect_finite_differences(const Scenario& scenario) {
  const Parameters start = scenario.parameters();
  Vector parameters(start.begin(), start.end());
  const Examples examples = scenario.examples(6);
  const std::vector<std::size_t> batch{4, 0, 2};
  Vector gradient;
  Vector unused;
  const auto mean_loss = [&](Vector& out) {
    return reference::loss_and_gradient(scenario.setup, parameters, examples, scenario.objective(),
                                        {3, batch}, out) /
           3;
  };
  mean_loss(gradient);
  EXPECT_GT(std::ranges::max(gradient), 1e-3) << scenario.name;
  for (const Tensor& tensor : scenario.setup.network.tensors) {
    for (std::size_t i = tensor.offset; i < tensor.offset + tensor.size(); i += 1 + tensor.size() / 4) {
      parameters[i] = start[i] + 1e-6;
      const double above = mean_loss(unused);
      parameters[i] = start[i] - 1e-6;
      EXPECT_NEAR(gradient[i], (above - mean_loss(unused)) / 2e-6, 1e-5)
          << scenario.name << " " << tensor.name;
      parameters[i] = start[i];
    }
  }
}

TEST(Gradient, AgreesWithFiniteDifferencesAtEveryDepth) {
  std::mt19937 random(3);
  for (int i = 0; i < test::combinations; ++i) expect_finite_differences(test::random_scenario(i, random));
}

TEST(Gradient, AgreesWithFiniteDifferencesForEveryLikelihood) {
  for (const Scenario& scenario : scenarios()) {
    if (scenario.setup.network.size() < 10'000) expect_finite_differences(scenario);
  }
}

TEST(Dropout, DropsAtItsRateInTrainingAndScalesOutsideIt) {
  const Layer layer{.type = LayerType::dropout, .width = 1000, .dropout = 0.3F};
  const auto kept = [&](std::optional<Key> key) {
    Vector values(1000, 1);
    equations_of(layer.type).forward({layer, values, key}, values);
    return std::accumulate(values.begin(), values.end(), 0.0);
  };
  EXPECT_NEAR(kept({}), 700, 1e-3);
  EXPECT_NEAR(kept(Noise().dropout_key(0, 2, 0)), 700, 50);
  EXPECT_NE(kept(Noise().dropout_key(0, 2, 0)), kept(Noise().dropout_key(1, 2, 0)));
}

TEST(Equations, GiveTheLossWorkedOutByHand) {
  // With x = (1, 0) and W = (2, −1):  y = σ(2), z = σ(2y, −y).
  const EngineSetup setup{test::network_of(2, {.units = {1}, .tied = true})};
  const std::vector<float> x{1, 0};
  const Rows rows{std::span(x), 2};
  const std::vector<std::size_t> batch{0};
  Vector gradient;
  const auto sigma = [](double a) { return 1 / (1 + std::exp(-a)); };
  const double y = sigma(2);
  EXPECT_NEAR(
      reference::loss_and_gradient(setup, {2, -1, 0, 0, 0}, {rows, rows}, {{0, 1}}, {0, batch}, gradient),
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
