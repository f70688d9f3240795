#include <cmath>

#include "cda/classifier.h"
#include "cda/features.h"
#include "cda/train.h"
#include "core/threads.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;
using testing::FloatNear;
using testing::Pointwise;

const Context one_thread{.threads = 1};

/// Six columns in [0, 1]. The class says whether the first two lie on the same side of ½: no line tells it.
Dataset quadrants(std::size_t count, unsigned seed = 0) {
  const Matrix values = uniform_matrix(count, 6, seed);
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < count; ++i)
    texts.emplace_back((values(i, 0) > 0.5) == (values(i, 1) > 0.5) ? "same" : "apart");
  return {Rows(values), Labels::from_text(texts)};
}

Options small_layer(Preset preset, std::size_t units = 12) {
  return {.preset = preset, .units = {{units}}, .epochs = {{2}}};
}

Options one_layer_table(std::size_t units = 12) {
  Options options = small_layer(Preset::table, units);
  options.loss = Loss::by_column;
  return options;
}

Model pretrained(const Dataset& data, const std::vector<Options>& layers) {
  return train(TrainingJob{.data = {data.rows}, .layers = layers, .fits_detector = false}, one_thread).model;
}

std::vector<float> values_of(const Matrix& matrix) {
  return {matrix.values().begin(), matrix.values().end()};
}

/// One layer, independent blocks, and stacks whose layers differ in their activation.
std::vector<std::vector<Options>> model_kinds() {
  Options independent = one_layer_table();
  independent.schedule = Schedule::independent;
  return {{one_layer_table()},
          {independent},
          {small_layer(Preset::fast), small_layer(Preset::fast, 9)},
          {small_layer(Preset::paper, 5), one_layer_table()}};
}

TEST(Finetune, LearnsWhatTheProbeCannotFromEveryKindOfModel) {
  const Dataset data = quadrants(400);
  const Dataset test = quadrants(400, 1);
  for (const auto& layers : model_kinds()) {
    const Model model = pretrained(data, layers);
    const auto error = [&](const FinetuneOptions& options) {
      return error_rate(predict(finetune(model, data, options, one_thread), test.rows, one_thread),
                        *test.labels);
    };
    const double tuned = error({.method = FinetuneMethod::modern, .epochs = 100});
    EXPECT_LT(tuned, 0.15);
    EXPECT_LT(tuned, error({.method = FinetuneMethod::probe}) - 0.05);
  }
}

TEST(Finetune, StartsFromTheModelsOwnFeatures) {
  const ThreadLimit limit(1);
  const Dataset data = quadrants(50);
  for (const auto& layers : model_kinds()) {
    const Model model = pretrained(data, layers);
    // With an encoder rate of 0, the encoder only passes into the engine's terms and back.
    const Classifier classifier = finetune(
        model, data, {.method = FinetuneMethod::modern, .epochs = 20, .encoder_rate = 0, .validation = 0});
    EXPECT_THAT(values_of(class_probabilities(classifier, data.rows)),
                Pointwise(FloatNear(1e-5F),
                          values_of(class_probabilities(classifier.head, encode(model, data.rows)))));
  }
}

TEST(Finetune, TakesThePapersStepOnAllParameters) {
  const Dataset data = quadrants(60);
  const Model model = pretrained(data, {small_layer(Preset::paper)});
  const LinearClassifier head = finetune(model, data, {.method = FinetuneMethod::probe}, one_thread).head;
  const Classifier tuned = finetune(
      model, data, {.epochs = 1, .batch_size = 60, .learning_rate = 0.5, .validation = 0}, one_thread);

  // θ ← θ − α · mean gradient, with e = p − onehot and δ = y (1 − y) Vᵀ e.
  const Matrix x = data.rows.to_matrix();
  const Matrix y = encode(model, data.rows, one_thread);
  const Matrix p = class_probabilities(head, y, one_thread);
  Matrix encoder = model.layers[0].tensor("encoder");
  Matrix weights = head.weights;
  for (std::size_t i = 0; i < 60; ++i) {
    for (std::size_t unit = 0; unit < y.cols(); ++unit) {
      for (int k = 0; k < 2; ++k) {
        const float step = 0.5F / 60 * (p(i, k) - (data.labels->codes[i] == k ? 1.0F : 0.0F));
        weights(k, unit) -= step * y(i, unit);
        for (std::size_t j = 0; j < 6; ++j)
          encoder(unit, j) -= step * head.weights(k, unit) * y(i, unit) * (1 - y(i, unit)) * x(i, j);
      }
    }
  }
  const std::vector<float> learnt(tuned.encoder.data(), tuned.encoder.data() + encoder.values().size());
  EXPECT_NE(learnt, values_of(model.layers[0].tensor("encoder")));
  EXPECT_THAT(learnt, Pointwise(FloatNear(2e-6F), values_of(encoder)));
  EXPECT_THAT(values_of(tuned.head.weights), Pointwise(FloatNear(2e-6F), values_of(weights)));
}

TEST(Finetune, KeepsTheBestEpochOfThePapersGrid) {
  const Dataset data = quadrants(200);
  const Model model = pretrained(data, {small_layer(Preset::paper)});
  const Classifier classifier = finetune(model, data, {.epochs = 6, .retrain = false}, one_thread);
  std::vector<double> rates;
  for (const FinetuneRun& run : classifier.candidates) {
    rates.push_back(run.learning_rate);
    EXPECT_EQ(run.encoder_rate, run.learning_rate);
    EXPECT_LE(classifier.run.validation_error, run.validation_error);
  }
  EXPECT_THAT(rates, testing::ElementsAre(0, 0.00125, 0.000625, 0.0003125, 0.00015625, 0.000078125));
  const Dataset held_out = data.select(hold_out(data, 0.2).validation);
  EXPECT_EQ(error_rate(predict(classifier, held_out.rows, one_thread), *held_out.labels),
            classifier.run.validation_error);
}

TEST(Finetune, RetrainsOnAllRowsAndSkipsThoseWithoutALabel) {
  Dataset data = quadrants(300);
  const Model model = pretrained(data, {one_layer_table()});
  std::vector<std::size_t> labelled;
  for (std::size_t row = 0; row < 300; ++row) {
    if (row % 5 == 0) data.labels->codes[row] = Labels::missing;
    if (row % 5 != 0) labelled.push_back(row);
  }
  const Classifier validated = finetune(model, data, {.epochs = 80}, one_thread);
  ASSERT_EQ(validated.run.method, FinetuneMethod::modern);
  const auto encoder = [&](std::uint64_t seed) {
    return finetune(model, data.select(labelled), {.epochs = 80, .validation = 0, .seed = seed}, one_thread)
        .encoder;
  };
  EXPECT_EQ(validated.encoder, encoder(0));
  EXPECT_NE(validated.encoder, encoder(1));
}

TEST(Finetune, KeepsTheProbeWhereThatDoesBetter) {
  Dataset data = quadrants(100);
  const Matrix values = data.rows.to_matrix();
  for (std::size_t i = 0; i < 100; ++i) data.labels->codes[i] = values(i, 0) > 0.5;
  const Model model = pretrained(data, {one_layer_table(24)});
  const Classifier classifier = finetune(model, data, {.epochs = 1, .noise = 100}, one_thread);
  EXPECT_EQ(classifier.run.method, FinetuneMethod::probe);
  EXPECT_EQ(classifier.head.weights,
            fit_probe(encode(model, data.rows, one_thread), *data.labels, {}, one_thread).classifier.weights);
}

TEST(Finetune, LearnsClassesOfOneRow) {
  const Dataset data{Rows(uniform_matrix(3, 6)), Labels{{0, 1, 3}, {"a", "b", "unused", "z"}}};
  const Model model = pretrained(data, {one_layer_table()});
  const Classifier classifier = finetune(model, data, {}, one_thread);
  EXPECT_FALSE(classifier.run.validation_error);
  EXPECT_EQ(predict(classifier, data.rows, one_thread).codes, data.labels->codes);
  EXPECT_THAT([&] { finetune(model, data, {.validation = 0.3}); }, ThrowsWith("too few rows"));
}

TEST(Finetune, AnEnsembleTakesClassesOfOneRow) {
  const Dataset data{Rows(uniform_matrix(3, 6)), Labels{{0, 1, 3}, {"a", "b", "unused", "z"}}};
  const Classifier classifier =
      finetune(pretrained(data, {small_layer(Preset::table)}), data, {}, one_thread);
  // No row says anything of another, so each gets the classes' shares.
  const Matrix p = class_probabilities(classifier, data.rows, one_thread);
  for (const std::size_t k : {0, 1, 3}) EXPECT_NEAR(p(0, k), 1.0 / 3, 0.1);
}

TEST(Finetune, RefusesBadInput) {
  const Dataset data = quadrants(4);
  const Model model = pretrained(data, {one_layer_table()});
  const auto with_codes = [&](const std::vector<int>& codes) {
    return [=] { finetune(model, {data.rows, Labels{codes, {"a", "b"}}}); };
  };
  EXPECT_THAT(with_codes({0, 1, 0}), ThrowsWith("4 rows but 3 labels"));
  EXPECT_THAT(with_codes({0, 1, 0, 1, 0}), ThrowsWith("4 rows but 5 labels"));
  EXPECT_THAT(with_codes({1, 1, -1, 1}), ThrowsWith("only one class, 'b'"));
  EXPECT_THAT(with_codes({-1, -1, -1, -1}), ThrowsWith("no row"));
  EXPECT_THAT(with_codes({0, 1, 2, 1}), ThrowsWith("row 3", "code 2"));
  EXPECT_THAT([&] { finetune(model, {data.rows}); }, ThrowsWith("no labels"));
  EXPECT_THAT([] { validate(FinetuneOptions{.dropout = 1}); }, ThrowsWith("dropout is 1"));
  EXPECT_THAT([] { validate(FinetuneOptions{.learning_rate = NAN}); }, ThrowsWith("learning rate"));
  EXPECT_THAT([] { validate(FinetuneOptions{.method = FinetuneMethod::probe, .epochs = 3}); },
              ThrowsWith("probe"));
  EXPECT_THAT([&] { finetune(model, quadrants(40), {.learning_rate = 1e30, .encoder_rate = 1e30}); },
              ThrowsWith<DivergedError>("Lower the learning rate"));
  EXPECT_THROW(finetune(model, quadrants(40), {}, {.cancelled = [] { return true; }}), Cancelled);
}

TEST(ClassifierFile, KeepsEverythingAndIsToldFromAModel) {
  const test::Folder folder;
  const Dataset data = quadrants(60);
  const Model model = pretrained(data, model_kinds().back());
  save(model, folder / "model");
  for (const FinetuneOptions& options : {FinetuneOptions{.epochs = 2}, {.epochs = 2, .validation = 0}}) {
    const Classifier classifier = finetune(model, data, options, one_thread);
    save(classifier, folder / "classifier");
    const Classifier loaded = load_classifier(folder / "classifier");
    EXPECT_EQ(serialize(loaded), serialize(classifier));
    EXPECT_EQ(class_probabilities(loaded, data.rows, one_thread),
              class_probabilities(classifier, data.rows, one_thread));
    const std::string bytes = serialize(classifier);
    EXPECT_THAT([&] { deserialize_classifier(bytes.substr(0, bytes.size() - 1)); }, ThrowsWith("cut off"));
  }
  EXPECT_TRUE(holds_classifier(folder / "classifier"));
  EXPECT_FALSE(holds_classifier(folder / "model"));
  EXPECT_THAT([&] { load_classifier(folder / "model"); }, ThrowsWith("is a model, where a classifier"));
}

}  // namespace
}  // namespace cda
