#include "cda/probe.h"

#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "support/support.h"
#include "tasks/probe/path.h"

namespace cda {
namespace {

using test::ThrowsWith;
using testing::Each;
using testing::ElementsAre;

struct Labelled {
  Matrix features;
  Labels labels;
};

/// Overlapping classes in correlated columns of unequal scale. All seeds share the classes' centres.
Labelled blobs(std::size_t rows, std::size_t cols, std::size_t classes, unsigned seed = 1, float gap = 0.5F) {
  const Matrix centres = test::uniform_matrix(classes, cols, 0, -gap, gap);
  Labelled data{test::uniform_matrix(rows, cols, seed, -1, 1)};
  for (std::size_t k = 0; k < classes; ++k) data.labels.classes.push_back(std::to_string(k));
  for (std::size_t i = 0; i < rows; ++i) {
    data.labels.codes.push_back(static_cast<int>(i % classes));
    const float common = data.features(i, 0);
    for (std::size_t j = 0; j < cols; ++j) {
      data.features(i, j) = (data.features(i, j) + common + centres(i % classes, j)) * (1 + j % 3) + 1;
    }
  }
  return data;
}

std::vector<double> spreads(const Matrix& features) {
  std::vector<double> result;
  for (std::size_t j = 0; j < features.cols(); ++j) {
    double sum = 0;
    double squares = 0;
    for (std::size_t i = 0; i < features.rows(); ++i) {
      sum += features(i, j);
      squares += std::pow(features(i, j), 2);
    }
    result.push_back(std::sqrt(squares / features.rows() - std::pow(sum / features.rows(), 2)));
  }
  return result;
}

/// Softmax, or the plain sigmoids for one-vs-rest, in float64.
std::vector<double> outputs(const LinearClassifier& classifier, std::span<const float> row) {
  std::vector<double> p;
  for (std::size_t k = 0; k < classifier.bias.size(); ++k) {
    const float* weights = classifier.weights.row(k).data();
    p.push_back(
        std::exp(std::inner_product(row.data(), row.data() + row.size(), weights, 1.0 * classifier.bias[k])));
  }
  const double total = std::accumulate(p.begin(), p.end(), 0.0);
  for (double& value : p) value /= classifier.one_vs_rest ? 1 + value : total;
  return p;
}

/// The norm of the documented objective's gradient, in float64.
double gradient_norm(const LinearClassifier& classifier, double l2, const Labelled& data) {
  const auto [rows, cols] = std::pair(data.features.rows(), data.features.cols());
  const std::size_t classes = classifier.bias.size();
  BasicMatrix<double> gradient(classes, cols + 1);
  for (std::size_t i = 0; i < rows; ++i) {
    const float* row = &data.features(i, 0);
    auto residuals = outputs(classifier, data.features.row(i));
    residuals[data.labels.codes[i]] -= 1;
    for (std::size_t k = 0; k < classes; ++k) {
      double* sums = &gradient(k, 0);
      const double share = residuals[k] / rows;
      for (std::size_t j = 0; j < cols; ++j) sums[j] += share * row[j];
      if (!classifier.one_vs_rest) sums[cols] += share;
    }
  }
  const auto scales = classifier.one_vs_rest ? std::vector<double>(cols, 1) : spreads(data.features);
  double squares = 0;
  for (std::size_t k = 0; k < classes; ++k) {
    squares += std::pow(gradient(k, cols), 2);
    for (std::size_t j = 0; j < cols; ++j) {
      squares += std::pow(gradient(k, j) / scales[j] + l2 * classifier.weights(k, j) * scales[j], 2);
    }
  }
  return std::sqrt(squares);
}

void expect_optimal(const Probe& fitted, const Labelled& data) {
  LinearClassifier untrained = fitted.classifier;
  std::ranges::fill(untrained.weights.values(), 0);
  std::ranges::fill(untrained.bias, 0);
  EXPECT_LT(gradient_norm(fitted.classifier, fitted.l2, data),
            0.01 * gradient_norm(untrained, fitted.l2, data));
}

double test_error(const Probe& fitted, const Labelled& data) {
  return error_rate(fitted.classifier, data.features, data.labels);
}

TEST(Probe, ReachesTheOptimumOnAwkwardShapes) {
  // Rows, features, classes: one feature, whole and broken tiles, few rows, wide rows, many classes.
  const std::size_t shapes[][3] = {{50, 1, 2},  {131, 63, 5}, {97, 64, 7},
                                   {20, 10, 2}, {30, 500, 3}, {301, 12, 43}};
  for (const auto& [rows, cols, classes] : shapes) {
    for (const bool one_vs_rest : {false, true}) {
      SCOPED_TRACE(testing::Message() << rows << " × " << cols << ", one-vs-rest " << one_vs_rest);
      const Labelled data = blobs(rows, cols, classes);
      const Probe fitted = fit_probe(data.features, data.labels, {.l2 = 0.05, .one_vs_rest = one_vs_rest});
      EXPECT_EQ(fitted.l2, 0.05);
      EXPECT_FALSE(fitted.validation_error);
      expect_optimal(fitted, data);
    }
  }
}

TEST(Probe, ReachesTheOptimumOnEachInstructionSet) {
  const Labelled data = blobs(101, 70, 7);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_optimal(fit_probe(data.features, data.labels, {.l2 = 0.05}), data);
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST(Probe, RepeatsBitForBitOnSeveralThreads) {
  for (const std::size_t classes : {10, 45}) {
    const Labelled data = blobs(70'000 / classes, 20, classes);
    const auto fit = [&] { return fit_probe(data.features, data.labels, {.l2 = 0.1}, {.threads = 2}); };
    const Probe fitted = fit();
    expect_optimal(fitted, data);
    EXPECT_EQ(fit().classifier.weights, fitted.classifier.weights);
  }
}

TEST(Probe, CIsLiblinearsC) {
  const Labelled data = blobs(80, 6, 3);
  const Probe fitted = fit_probe(data.features, data.labels, {.one_vs_rest = true, .c = 0.25});
  EXPECT_DOUBLE_EQ(fitted.l2, 1 / (0.25 * 80));
  EXPECT_EQ(fitted.c, 0.25);
  EXPECT_THAT(fitted.classifier.bias, Each(0));
  expect_optimal(fitted, data);
}

TEST(Probe, ChoosesAStrengthNearTheBestAndRefitsOnAllRows) {
  const Labelled train = blobs(300, 40, 3, 1, 0.2F);
  const Labelled unseen = blobs(2000, 40, 3, 2, 0.2F);
  for (const bool one_vs_rest : {false, true}) {
    std::vector<double> errors;
    for (const double l2 : {100.0, 1.0, 0.1, 0.01, 1e-4}) {
      errors.push_back(test_error(fit_probe(train.features, train.labels, {l2, one_vs_rest}), unseen));
    }
    const Probe fitted = fit_probe(train.features, train.labels, {.one_vs_rest = one_vs_rest});
    expect_optimal(fitted, train);
    ASSERT_GT(std::ranges::max(errors), std::ranges::min(errors) + 0.05);
    EXPECT_LT(test_error(fitted, unseen), std::ranges::min(errors) + 0.015);
    EXPECT_NEAR(fitted.validation_error.value(), test_error(fitted, unseen), 0.08);
    EXPECT_EQ(fitted.c.has_value(), one_vs_rest);
  }
}

TEST(Probe, LooksPastStrengthsThatOnlyPredictTheCommonClass) {
  Labelled data = blobs(400, 2, 2);
  for (std::size_t i = 0; i < 400; ++i) data.labels.codes[i] = data.features(i, 1) > 3.5F;
  ASSERT_GT(std::ranges::count(data.labels.codes, 1), 10);
  EXPECT_LT(test_error(fit_probe(data.features, data.labels), data), 0.01);
}

TEST(Probe, NeverFitsToValidationRows) {
  const Labelled train = blobs(90, 8, 3);
  const Labelled validation = blobs(60, 8, 3, 2);
  for (const ProbeOptions& options : {ProbeOptions{}, ProbeOptions{.l2 = 0.3}}) {
    const Probe fitted =
        fit_probe(train.features, train.labels, validation.features, validation.labels, options);
    expect_optimal(fitted, train);
    EXPECT_EQ(fitted.validation_error, test_error(fitted, validation));
  }
}

TEST(Probe, FoldsShareOutEachClassAndKeepALoneRow) {
  Labelled data = blobs(31, 1, 3);
  data.labels.classes.emplace_back("lone");
  data.labels.codes[30] = 3;
  const auto examples = probe::labelled_examples(data.features, data.labels, "training");
  const auto folds = probe::stratified_folds(examples, 0);
  std::set<std::size_t> held_out;
  for (const probe::Fold& fold : folds) {
    EXPECT_THAT(fold.held_out.codes, testing::UnorderedElementsAre(0, 0, 1, 1, 2, 2));
    EXPECT_EQ(fold.fitted.size(), 25);
    EXPECT_THAT(fold.fitted.rows, Each(testing::Not(testing::AnyOfArray(fold.held_out.rows))));
    held_out.insert(fold.held_out.rows.begin(), fold.held_out.rows.end());
  }
  EXPECT_EQ(held_out.size(), 30);
  EXPECT_NE(probe::stratified_folds(examples, 1)[0].held_out.rows, folds[0].held_out.rows);
  expect_optimal(fit_probe(data.features, data.labels), data);
}

TEST(Probe, FitsOneRowOfEachClassAndSaysThatItCouldNotChoose) {
  const Labelled data = blobs(4, 9, 4);
  std::string note;
  const Probe fitted =
      fit_probe(data.features, data.labels, {}, {.on_note = [&](auto text) { note = text; }});
  EXPECT_THAT(note, testing::HasSubstr("no rows can be held out"));
  EXPECT_FALSE(fitted.validation_error);
  EXPECT_EQ(test_error(fitted, data), 0);
}

TEST(Probe, SkipsRowsWithoutALabel) {
  const Labelled few = blobs(40, 5, 2);
  Labelled many = blobs(70, 5, 2);
  std::fill(many.labels.codes.begin() + 40, many.labels.codes.end(), Labels::missing);
  const Probe fitted = fit_probe(many.features, many.labels);
  EXPECT_EQ(fitted.classifier.weights, fit_probe(few.features, few.labels).classifier.weights);
  EXPECT_EQ(test_error(fitted, many), test_error(fitted, few));
}

TEST(Probe, NeverPredictsAClassWithoutRows) {
  Labelled data = blobs(60, 5, 3);
  std::ranges::replace(data.labels.codes, 1, Labels::missing);
  const Labelled all = blobs(60, 5, 3);
  for (const bool one_vs_rest : {false, true}) {
    const Probe fitted =
        fit_probe(data.features, data.labels, all.features, all.labels, {.one_vs_rest = one_vs_rest});
    const Matrix p = class_probabilities(fitted.classifier, data.features);
    for (std::size_t i = 0; i < p.rows(); ++i) EXPECT_EQ(p(i, 1), 0);
    EXPECT_NEAR(fitted.validation_error.value(), (20 + 40 * test_error(fitted, data)) / 60, 1e-12);
  }
}

TEST(Probe, IgnoresTheUnitsOfColumnsAndConstantColumns) {
  const Labelled data = blobs(60, 3, 3);
  Matrix changed(60, 5, 0.1F);
  for (std::size_t i = 0; i < 60; ++i) {
    changed(i, 0) = data.features(i, 0) * 1e20F;
    changed(i, 1) = data.features(i, 1) * 1e-20F;
    changed(i, 2) = data.features(i, 2) + 1000;
    changed(i, 3) = 0;
  }
  const auto probabilities = [&](const Matrix& features) {
    const Matrix p = class_probabilities(fit_probe(features, data.labels, {.l2 = 0.1}).classifier, features);
    return std::vector(p.values().begin(), p.values().end());
  };
  EXPECT_THAT(probabilities(changed),
              testing::Pointwise(testing::FloatNear(2e-3F), probabilities(data.features)));
}

TEST(Probe, GivesTheClassesSharesWhenEveryColumnIsConstant) {
  const Matrix features(8, 3, 2);
  const Probe fitted = fit_probe(features, {{0, 0, 0, 0, 0, 0, 1, 1}, {"a", "b"}});
  EXPECT_NEAR(class_probabilities(fitted.classifier, features)(0, 0), 0.75, 1e-3);
}

TEST(Probe, ProbabilitiesFollowTheScores) {
  const Matrix features = test::uniform_matrix(2100, 2);
  for (const bool one_vs_rest : {false, true}) {
    LinearClassifier classifier{
        test::uniform_matrix(3, 2, 1, -3, 3), {1, 0, -2}, {"a", "b", "c"}, one_vs_rest};
    const Matrix p = class_probabilities(classifier, features);
    for (const std::size_t i : {0, 2047, 2048, 2099}) {
      const auto expected = outputs(classifier, features.row(i));
      const double total = expected[0] + expected[1] + expected[2];
      for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(p(i, k), expected[k] / total, 1e-6);
    }
    classifier.bias = {-3000, -1000, -2000};
    const Matrix extreme = class_probabilities(classifier, Matrix(1, 2));
    EXPECT_THAT(std::vector(extreme.data(), extreme.data() + 3), ElementsAre(0, 1, 0));
  }
}

TEST(Probe, MatchesLabelsByName) {
  const LinearClassifier always_dog{Matrix(3, 1), {0, 0, 1}, {"ant", "cat", "dog"}};
  EXPECT_EQ(error_rate(always_dog, Matrix(5, 1), {{1, 1, 1, 0, Labels::missing}, {"cat", "dog"}}), 0.25);
  EXPECT_THAT([&] { error_rate(always_dog, Matrix(1, 1), {{0}, {"dogs"}}); }, ThrowsWith("'dogs'"));
}

TEST(Probe, ReportsProgressAndCanBeCancelled) {
  const Labelled data = blobs(60, 5, 3);
  std::vector<double> shares;
  Context context{.on_progress = [&](const Progress& now) { shares.push_back(1.0 * now.done / now.total); }};
  fit_probe(data.features, data.labels, {}, context);
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_EQ(shares.front(), 0);
  EXPECT_EQ(shares.back(), 1);

  shares.clear();
  context.cancelled = [&] { return shares.size() == 10; };
  EXPECT_THROW(fit_probe(data.features, data.labels, {}, context), Cancelled);
}

TEST(Probe, RefusesBadLabels) {
  const auto fitting = [](const std::vector<int>& codes) {
    return [=] { fit_probe(test::uniform_matrix(3, 2), {codes, {"cat", "dog"}}); };
  };
  EXPECT_THAT(fitting({0, 1}), ThrowsWith("2 labels for 3 training rows"));
  EXPECT_THAT(fitting({1, 1, Labels::missing}), ThrowsWith("'dog'", "two classes"));
  EXPECT_THAT(fitting(std::vector(3, Labels::missing)), ThrowsWith("none of the training rows has a label"));
  EXPECT_THAT(fitting({0, 1, 2}), ThrowsWith("row 3", "code 2"));
}

TEST(Probe, RefusesBadFeatures) {
  const Labelled data = blobs(6, 3, 2);
  const LinearClassifier classifier = fit_probe(data.features, data.labels).classifier;
  EXPECT_THAT([&] { fit_probe(Matrix(6, 0), data.labels); }, ThrowsWith("no features"));
  EXPECT_THAT([&] { fit_probe(data.features, data.labels, Matrix(6, 4), data.labels); },
              ThrowsWith("4 features", "have 3"));
  EXPECT_THAT([&] { class_probabilities(classifier, Matrix(6, 4)); },
              ThrowsWith("4 features", "fitted to 3"));
  EXPECT_THAT([&] { class_probabilities({}, data.features); }, ThrowsWith("fit it first"));
  for (const float value : {std::nanf(""), -std::numeric_limits<float>::infinity(), 3e38F}) {
    Matrix bad = data.features;
    bad(4, 1) = value;
    EXPECT_THAT([&] { fit_probe(bad, data.labels); }, ThrowsWith("training row 5, feature 2"));
    EXPECT_THAT([&] { fit_probe(data.features, data.labels, bad, data.labels); },
                ThrowsWith("validation row 5, feature 2"));
    EXPECT_THAT([&] { error_rate(classifier, bad, data.labels); }, ThrowsWith("row 5, feature 2"));
  }
}

TEST(Probe, RefusesBadOptions) {
  const Labelled data = blobs(6, 3, 2);
  const auto fitting = [&](const ProbeOptions& options) {
    return [&data, options] { fit_probe(data.features, data.labels, options); };
  };
  for (const double value : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_THAT(fitting({.l2 = value}), ThrowsWith("l2 is", "above 0"));
    EXPECT_THAT(fitting({.one_vs_rest = true, .c = value}), ThrowsWith("c is", "above 0"));
  }
  EXPECT_THAT(fitting({.l2 = 1, .one_vs_rest = true, .c = 1}), ThrowsWith("only one"));
  EXPECT_THAT(fitting({.c = 1}), ThrowsWith("one-vs-rest"));
}

}  // namespace
}  // namespace cda
