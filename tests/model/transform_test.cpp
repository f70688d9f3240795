#include "model/transform.h"

#include <cmath>
#include <numbers>

#include "cda/features.h"
#include "cda/train.h"
#include "core/product.h"
#include "engine/comparison.h"
#include "modality/dense/fit.h"
#include "model/transforms/scaling.h"
#include "support/support.h"

namespace cda {
namespace {

using test::uniform_matrix;

/// Row k of the orthonormal cosine transform of length n.
float cosine(std::size_t k, std::size_t j, std::size_t n) {
  const auto length = static_cast<double>(n);
  return static_cast<float>(std::sqrt(2 / length) * std::cos(std::numbers::pi * static_cast<double>(k) *
                                                             (static_cast<double>(j) + 0.5) / length));
}

/// 100 rows with a mean of 3 whose component k is cosine k + 1, with a standard deviation of 0.8^k.
Matrix with_known_components(std::size_t width) {
  Matrix data(100, width, 3);
  for (std::size_t k = 0; k < 19; ++k) {
    for (std::size_t i = 0; i < data.rows(); ++i) {
      const auto score = static_cast<float>(10 * cosine(k + 1, i, 100) * std::pow(0.8, k));
      for (std::size_t j = 0; j < width; ++j) data(i, j) += score * cosine(k + 1, j, width);
    }
  }
  return data;
}

double column_square(const Matrix& matrix, std::size_t j) {
  double sum = 0;
  for (std::size_t i = 0; i < matrix.rows(); ++i) sum += matrix(i, j) * matrix(i, j);
  return sum / static_cast<double>(matrix.rows());
}

TEST(Whitening, FindsKnownComponentsAndHalfWhitensThem) {
  for (const std::size_t width : {20, 90, 210}) {  // Solved directly, on the covariance, and by passes.
    const Rows rows(with_known_components(width));
    const Transforms transforms = fit_scaling(rows, {.components = 4}, {});
    const Matrix z = transformed(transforms, rows, 0, 100).values;
    const double mean_deviation = (1 + 0.8 + 0.64 + 0.512) / 4;
    for (std::size_t k = 0; k < 4; ++k) {
      double overlap = 0;
      for (std::size_t j = 0; j < width; ++j)
        overlap += find_transform<Whiten>(transforms)->basis(k, j) * cosine(k + 1, j, width);
      EXPECT_NEAR(std::abs(overlap), 1, 1e-4);
      EXPECT_NEAR(column_square(z, k), std::pow(0.8, k) / mean_deviation, 2e-3);
    }
  }
}

TEST(Transforms, AreUndoneByRestore) {
  const Rows rows(uniform_matrix(50, 6, 0, -30, 100));
  for (int steps = 0; steps < 8; ++steps) {
    const Config config{
        .standardize = (steps & 1) != 0, .components = (steps & 2) * 3U, .even_contrast = steps >= 4};
    const Transforms transforms = fit_scaling(rows, config, {});
    const Batch batch = transformed(transforms, rows, 0, 50);
    EXPECT_LT(relative_difference(restored(transforms, batch).values(), rows.to_matrix().values()), 1e-5);
    double mean_square = 0;
    for (std::size_t j = 0; j < 6; ++j) mean_square += column_square(batch.values, j) / 6;
    EXPECT_TRUE(steps == 0 || std::abs(mean_square - 1) < 1e-3) << steps;
  }
}

TEST(Transforms, FiltersRespondToRowsAsWeightsDoToInputs) {
  const Rows rows(uniform_matrix(30, 8, 0, 0, 9));
  const Transforms transforms = fit_scaling(rows, {.standardize = true, .components = 5}, {});
  const Matrix weights = uniform_matrix(3, 5, 1);
  Matrix centred = rows.to_matrix();
  for (std::size_t i = 0; i < centred.values().size(); ++i)
    centred.values()[i] -= find_transform<Standardize>(transforms)->mean(0, i % 8);
  EXPECT_LT(relative_difference(
                multiply(centred, transposed(in_input_space(transforms, weights))).values(),
                multiply(transformed(transforms, rows, 0, 30).values, transposed(weights)).values()),
            1e-5);
}

TEST(Scale, AModelOfPixelsTakesBytesAndFractionsAlike) {
  std::vector<std::uint8_t> pixels(20 * 64);
  for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<std::uint8_t>(i * i % 251);
  const Rows bytes(std::span<const std::uint8_t>(pixels), 64);
  const Rows whole(bytes.to_matrix());
  const Rows fractions(bytes.divided_by(255).to_matrix());
  for (const Rows& training : {bytes, fractions}) {
    const Model model = train(training, {.preset = Preset::paper, .units = {{6}}, .epochs = {{1}}}).model;
    EXPECT_EQ(encode(model, bytes), encode(model, fractions));
    EXPECT_EQ(encode(model, bytes), encode(model, whole));
    EXPECT_FLOAT_EQ(reconstruct(model, bytes)(0, 0), 255 * reconstruct(model, fractions)(0, 0));
    EXPECT_EQ(decode(model, Rows(encode(model, training))), reconstruct(model, training));
  }
}

}  // namespace
}  // namespace cda
