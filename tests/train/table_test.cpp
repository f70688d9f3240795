#include <cmath>
#include <set>

#include "cda/features.h"
#include "cda/train.h"
#include "engine/reference/equations.h"
#include "modality/presets.h"
#include "modality/table/bins.h"
#include "model/config.h"
#include "model/likelihood.h"
#include "model/network.h"
#include "support/support.h"

namespace cda {
namespace {

using test::ThrowsWith;
using test::uniform_matrix;
using testing::ElementsAre;

Rows rows_of(const std::vector<float>& values, std::size_t width) {
  Matrix matrix(values.size() / width, width);
  std::ranges::copy(values, matrix.data());
  return Rows(matrix);
}

TEST(Coding, GivesACommonValueOneBinAndTheTailTheRest) {
  std::vector<float> values(970, 0);
  for (int x = 1; x <= 6; ++x) values.insert(values.end(), 5, static_cast<float>(x));
  values.push_back(NAN);
  const Coding coding = fit_codings(rows_of(values, 1), 4).codings.at(0);
  EXPECT_THAT(coding.lows, ElementsAre(0, 1, 3, 5));
  EXPECT_THAT(coding.highs, ElementsAre(0, 2, 4, 6));
  EXPECT_FLOAT_EQ(coding.mean, 0.105F);
}

TEST(Coding, ClipsInputsButNotTargetsAndLeavesGapsAtZero) {
  const ColumnCoding codings({{.classes = 2}, fit_codings(rows_of({1, 3}, 1), 2).codings[0]});
  const Rows rows = rows_of({1, 9, NAN, 1, 0, NAN}, 2);
  EXPECT_THAT(codings.coded(rows, Clip::to_training_range).to_matrix().values(),
              testing::ElementsAreArray<float>({0, 1, 1, 0, 1, /**/ 0, 0, -1, 1, 0, /**/ 1, 0, 0, 0, 0}));
  EXPECT_EQ(codings.coded(rows, Clip::never).to_matrix()(0, 2), 7);
}

const std::vector<Field> two_fields{{0, 2}, {2, 3}};
const std::vector<float> coded{0, 1, 0.5, 0, 1, /**/ 0, 0, -1, 1, 0, /**/ 1, 0, 0, 0, 0};

TEST(FieldNoise, HitsWholeColumnsAndSwapsInOnlyTheirOwnValues) {
  const Rows donors = rows_of(coded, 5);
  using Part = std::vector<float>;
  for (const Corruption kind : {Corruption::mask, Corruption::swap}) {
    std::set<Part> categories;
    std::set<Part> numbers;
    for (std::uint64_t step = 0; step < 200; ++step) {
      Part row(coded.begin(), coded.begin() + 5);
      corrupt({{kind}, 0.5, Noise().key(step, 0, 0), two_fields, &donors}, row);
      categories.emplace(row.begin(), row.begin() + 2);
      numbers.emplace(row.begin() + 2, row.end());
    }
    const bool masks = kind == Corruption::mask;
    EXPECT_EQ(categories, (std::set{Part{0, 1}, masks ? Part{0, 0} : Part{1, 0}}));
    EXPECT_EQ(numbers, (std::set{Part{0.5, 0, 1}, masks ? Part{0, 0, 0} : Part{-1, 1, 0}}));
  }
}

TEST(Likelihood, OfAColumnSkipsAGap) {
  for (const Loss loss : {Loss::by_column, Loss::multinomial}) {
    std::vector<double> a{0.3, -1, 2};
    EXPECT_EQ(likelihood_of(loss).loss({a, std::vector<double>(3)}), 0);
    EXPECT_THAT(a, testing::Each(0));
  }
}

TEST(TablePreset, LearnsOneColumnFromAnotherThroughGaps) {
  Matrix data = uniform_matrix(400, 3);
  for (std::size_t i = 0; i < 400; ++i) {
    data(i, 1) = i % 5 == 0 ? NAN : 1000 * data(i, 0);
    data(i, 2) = NAN;
  }
  const Model model = deserialize_model(serialize(train(Rows(data), {.epochs = {{30}}, .members = 2}).model));
  EXPECT_NEAR(reconstruct(model, rows_of({0.8F, NAN, NAN}, 3))(0, 1), 800, 100);
  EXPECT_THAT([&] { train(Rows(data), {.preset = Preset::fast}); },
              ThrowsWith("gap", "row 1, column 2", "table preset"));
}

TEST(CountsPreset, IsChosenForCountsStopsEarlyAndKeepsEachRowsTotal) {
  Matrix counts = uniform_matrix(90, 110);
  for (std::size_t i = 0; i < counts.values().size(); ++i) {
    const bool in_topic = i % 110 % 3 == i / 110 % 3 && i >= 110;  // The first row is empty.
    counts.values()[i] = in_topic ? std::floor(4 * counts.values()[i]) : 0;
  }
  const Config config = resolve({}, summary_of(Rows(counts)));
  EXPECT_EQ(config.preset, Preset::counts);
  EXPECT_TRUE(config.early_stopping);

  const Model model = train(Rows(counts), {.units = {{16}}, .epochs = {{40}}, .learning_rate = 0.01}).model;
  const Matrix expected = reconstruct(model, Rows(counts));
  const auto total = [](std::span<const float> row) { return std::accumulate(row.begin(), row.end(), 0.0); };
  EXPECT_EQ(total(expected.row(0)), 0);
  EXPECT_NEAR(total(expected.row(4)), total(counts.row(4)), 1e-3);
  EXPECT_GT(expected(4, 1), 10 * expected(4, 2));
  counts(2, 3) = -1;
  EXPECT_THAT([&] { encode(model, Rows(counts)); }, ThrowsWith("row 3, column 4", "negative"));
}

}  // namespace
}  // namespace cda
