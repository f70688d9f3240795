#include "tasks/column_quality.h"

#include <cmath>
#include <map>
#include <numeric>

#include "base/threads.h"
#include "cda/features.h"
#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

constexpr std::size_t most_passes = 16;  // Wider rows have several columns hidden at once.

std::optional<double> quality_of(const Matrix& truth, const Matrix& guesses, std::size_t j,
                                 bool is_categorical) {
  std::vector<double> values;
  std::map<float, double> tally;
  double error = 0;
  for (std::size_t i = 0; i < truth.rows(); ++i) {
    if (std::isnan(truth(i, j))) continue;
    values.push_back(truth(i, j));
    ++tally[truth(i, j)];
    error += is_categorical ? guesses(i, j) != truth(i, j) : std::pow(guesses(i, j) - values.back(), 2);
  }
  if (tally.size() < 2) return std::nullopt;
  const auto count = static_cast<double>(values.size());
  if (is_categorical) {
    return 1 - error / (count - std::ranges::max_element(tally, {}, [](const auto& entry) {
                                  return entry.second;
                                })->second);
  }
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return 1 - error / squares;
}

}  // namespace

std::vector<std::optional<double>> column_quality(const Model& model, const Rows& rows,
                                                  const Context& context) {
  const Preparation& preparation = model.layers.front().preparation;
  const Matrix truth = scaled(preparation, rows).to_matrix();
  const bool is_table = !preparation.codings.empty();
  const std::size_t passes = std::min(truth.cols(), most_passes);
  std::vector<std::optional<double>> qualities(truth.cols());
  for (std::size_t pass = 0; pass < passes; ++pass) {
    Matrix hidden = truth;
    for (std::size_t i = 0; i < truth.rows(); ++i) {
      for (std::size_t j = pass; j < truth.cols(); j += passes) hidden(i, j) = is_table ? NAN : 0;
    }
    const Matrix guesses =
        reconstruct(model, Rows(std::move(hidden)), {.threads = context.threads, .device = context.device});
    for (std::size_t j = pass; j < truth.cols(); j += passes) {
      qualities[j] = quality_of(truth, guesses, j, is_table && !preparation.codings[j].is_number());
    }
    context.report({"hiding columns", pass + 1, passes, "passes"});
  }
  return qualities;
}

Matrix feature_map(const Model& model, const Rows& rows, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Rows features(encode(model, rows, context));
  const Config projection{.components = std::min<std::size_t>(2, features.width())};
  return prepare(fit_preparation(features, Scale::plain, projection, context), features, 0, features.count())
      .inputs;
}

}  // namespace cda
