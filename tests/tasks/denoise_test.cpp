#include "cda/tasks.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cda/features.h"
#include "cda/train.h"
#include "modality/image/noise_estimate.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;

/// Square images of one soft disc on black.
Matrix discs(std::size_t count, std::size_t side, unsigned seed) {
  const Matrix places = uniform_matrix(count, 2, seed, 0.3F, 0.7F);
  Matrix images(count, side * side);
  const auto along = [=](std::size_t i) { return static_cast<float>(i) / static_cast<float>(side - 1); };
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < images.cols(); ++j) {
      const float distance = std::hypot(along(j / side) - places(i, 0), along(j % side) - places(i, 1));
      images(i, j) = std::clamp(2 - 5 * distance, 0.0F, 0.8F);
    }
  }
  return images;
}

Matrix under(const ImageNoise& noise, Matrix images, bool clips = false) {
  std::mt19937 generator(1);
  std::normal_distribution<float> normal;
  std::uniform_real_distribution<float> uniform;
  for (float& x : images.values()) {
    x += noise.sigma * normal(generator);
    if (clips) x = std::clamp(x, 0.0F, 1.0F);
    if (const float u = uniform(generator); u > noise.kept()) x = 1 - u < noise.lost_to_black ? 0 : 1;
  }
  return images;
}

double rms_between(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.values().size(); ++i) sum += std::pow(a.values()[i] - b.values()[i], 2);
  return std::sqrt(sum / static_cast<double>(a.values().size()));
}

const Model& disc_model() {
  static const Model model =
      train(Rows(discs(400, 12, 0)),
            {.preset = Preset::fast, .units = {{96}}, .epochs = {{15}}, .components = 32})
          .model;
  return model;
}

TEST(ImageNoise, IsRecoveredFromOneImage) {
  const Matrix clean = discs(1, 100, 0);
  for (const ImageNoise noise : {ImageNoise{}, {0.05F}, {0.2F}, {0, 0.3F}, {0, 0.1F, 0.1F}}) {
    for (const bool clips : {false, true}) {
      const ImageNoise found = estimate_noise(under(noise, clean, clips).values(), {100, 100}, {});
      EXPECT_NEAR(found.sigma, noise.sigma, 0.15 * noise.sigma);
      EXPECT_NEAR(found.lost_to_black, noise.lost_to_black, 0.04);
      EXPECT_NEAR(found.lost_to_white, noise.lost_to_white, 0.04);
    }
  }
}

TEST(Denoise, LeavesCleanImagesAndMendsEveryNoise) {
  const Matrix clean = discs(40, 12, 1);
  EXPECT_LT(rms_between(denoise(disc_model(), Rows(clean)), clean), 0.002);
  for (const ImageNoise noise : {ImageNoise{0.2F}, {0, 0.3F}, {0, 0.05F, 0.05F}}) {
    const Matrix noisy = under(noise, clean, true);
    const Matrix denoised = denoise(disc_model(), Rows(noisy));
    EXPECT_LT(rms_between(denoised, clean), 0.6 * rms_between(noisy, clean));
    EXPECT_LT(rms_between(denoised, clean),
              rms_between(denoise(disc_model(), Rows(noisy), {.one_pass = true}), clean));
    EXPECT_THAT(denoised.values(), testing::Each(testing::AllOf(testing::Ge(0), testing::Le(1))));
  }
}

TEST(Denoise, TakesEachRowAlone) {
  const Rows mixed =
      Rows(under({0.3F}, discs(5, 12, 1))).followed_by(Rows(under({0, 0.3F}, discs(5, 12, 2))));
  const Rows together(denoise(disc_model(), mixed));
  for (const std::size_t i : {0, 7})
    EXPECT_LT(rms_between(denoise(disc_model(), mixed.select({i})), together.select({i}).to_matrix()), 1e-5);
}

TEST(Denoise, TakesAStatedSigmaAtItsWord) {
  const Matrix noisy = under({0.02F}, discs(5, 12, 1), true);
  EXPECT_LT(rms_between(denoise(disc_model(), Rows(noisy), {.sigma = 0}), noisy), 1e-6);
  EXPECT_GT(rms_between(denoise(disc_model(), Rows(noisy), {.sigma = 0.5}), noisy), 0.03);
  for (const double sigma : {51.0, -1.0, std::nan("")})
    EXPECT_THAT([&] { denoise(disc_model(), Rows(noisy), {.sigma = sigma}); }, ThrowsWith("from 0 to 1"));
}

TEST(Denoise, GivesOnePassWhereNeighboursSayNothing) {
  for (const Matrix& data : {uniform_matrix(80, 5, 0, -3, 3), uniform_matrix(80, 64)}) {
    const Model model = train(Rows(data), {.preset = Preset::fast, .epochs = {{2}}}).model;
    EXPECT_LT(rms_between(denoise(model, Rows(data)), reconstruct(model, Rows(data))), 1e-3);
    EXPECT_THAT([&] { denoise(model, Rows(data), {.sigma = 0.1}); }, ThrowsWith("sigma", "images"));
  }
}

TEST(Denoise, LeavesAPairedModelToWhatItLearnt) {
  const Matrix clean = discs(200, 8, 0);
  Matrix dim = clean;
  for (float& x : dim.values()) x /= 2;
  const TrainingJob job{
      .data = {Rows(dim)}, .layers = {{.preset = Preset::fast, .epochs = {{30}}}}, .targets = Rows(clean)};
  const Model model = deserialize_model(serialize(train(job).model));
  EXPECT_LT(rms_between(denoise(model, Rows(dim)), clean), 0.3 * rms_between(dim, clean));
  EXPECT_THAT([&] { sample(model, 1); }, ThrowsWith("pairs"));
}

TEST(Sample, DependsOnItsSeedAndPlaceAlone) {
  const Matrix many = sample(disc_model(), 20, {.seed = 3});
  EXPECT_EQ(sample(deserialize_model(serialize(disc_model())), 20, {.seed = 3}), many);
  EXPECT_LT(rms_between(sample(disc_model(), 2, {.seed = 3}), many), 1e-4);
  EXPECT_GT(rms_between(sample(disc_model(), 20, {.seed = 4}), many), 0.1);
  EXPECT_THAT([] { sample(disc_model(), 0); }, ThrowsWith("Ask for 1 to"));
  EXPECT_THAT([] { sample(disc_model(), std::size_t{1} << 60); }, ThrowsWith("Ask for 1 to"));
}

TEST(Sample, FollowsTheClustersOfATable) {
  // A quarter of the rows lie around (100, −1), and the rest around (300, 1).
  Matrix table = uniform_matrix(800, 2, 0, -0.2F, 0.2F);
  for (std::size_t i = 0; i < table.rows(); ++i) {
    table(i, 0) = 100 * table(i, 0) + (i % 4 == 0 ? 100.0F : 300.0F);
    table(i, 1) += i % 4 == 0 ? -1 : 1;
  }
  const Matrix samples = sample(train(Rows(table), {.preset = Preset::fast, .epochs = {{20}}}).model, 1000);
  std::vector<float> low;
  int strays = 0;
  for (std::size_t i = 0; i < samples.rows(); ++i) {
    if (std::abs(samples(i, 0) - (samples(i, 1) < 0 ? 100.0F : 300.0F)) > 40) ++strays;
    if (samples(i, 1) < 0) low.push_back(samples(i, 0));
  }
  EXPECT_LT(strays, 10);
  EXPECT_NEAR(static_cast<double>(low.size()), 250, 50);
  EXPECT_GT(std::ranges::max(low) - std::ranges::min(low), 20);
}

TEST(Sample, StartsFromNoRowHoweverOftenItWasRepeated) {
  Matrix table = uniform_matrix(300, 4);
  for (std::size_t i = 0; i < table.rows(); i += 3) std::ranges::fill(table.row(i), 1.5F);
  const Model model = train(Rows(table), {.preset = Preset::fast, .epochs = {{0}}}).model;
  const Matrix starts = sample(model, 200, {.steps = 0});
  for (std::size_t i = 0; i < starts.rows(); ++i)
    EXPECT_THAT(starts.row(i), testing::Contains(testing::Lt(1.45F)));
}

TEST(Sample, WorksFromOneRowAndUnderEverySchedule) {
  const Matrix row = uniform_matrix(1, 5);
  EXPECT_EQ(sample(train(Rows(row), {.preset = Preset::fast, .epochs = {{1}}}).model, 1), row);
  EXPECT_THAT([&] { sample(train(Rows(row), {.preset = Preset::counts, .epochs = {{1}}}).model, 1); },
              ThrowsWith("counts"));
  for (const Schedule schedule : {Schedule::joint, Schedule::scheduled, Schedule::independent}) {
    const Model model =
        train(Rows(discs(60, 8, 0)), {.preset = Preset::paper, .epochs = {{1}}, .schedule = schedule}).model;
    EXPECT_THAT(sample(model, 3).values(), testing::Each(testing::AllOf(testing::Ge(0), testing::Le(0.8F))));
  }
}

}  // namespace
}  // namespace cda
