#include "tasks/column_quality.h"

#include <cmath>
#include <map>

#include "cda/features.h"
#include "core/threads.h"
#include "model/transform.h"
#include "tasks/predictor.h"

namespace cda {
namespace {

constexpr std::size_t most_passes = 16;  // Wider rows have several columns hidden at once.

std::optional<double> quality_of(const Matrix& truth, const Matrix& guesses, std::size_t j,
                                 bool is_categorical) {
  double error = 0;
  for (std::size_t i = 0; i < truth.rows(); ++i)
    error += cell_error(guesses(i, j), truth(i, j), is_categorical);
  const double baseline = constant_error(truth, j, is_categorical);
  return baseline > 0 ? std::optional(1 - error / baseline) : std::nullopt;
}

}  // namespace

double cell_error(double guess, double truth, bool is_categorical) {
  if (std::isnan(truth)) return 0;
  return is_categorical ? guess != truth : (guess - truth) * (guess - truth);
}

double constant_error(const Matrix& truth, std::size_t j, bool is_categorical) {
  std::map<float, double> tally;
  double count = 0;
  double commonest = 0;
  double mean = 0;
  double squares = 0;
  for (std::size_t i = 0; i < truth.rows(); ++i) {
    if (std::isnan(truth(i, j))) continue;
    if (is_categorical) commonest = std::max(commonest, ++tally[truth(i, j)]);
    const double deviation = truth(i, j) - mean;
    mean += deviation / ++count;
    squares += deviation * (truth(i, j) - mean);
  }
  return is_categorical ? count - commonest : squares;
}

std::vector<std::optional<double>> column_quality(const Model& model, const Rows& rows,
                                                  const Context& context) {
  const Network& network = model.layers.front().network;
  const Matrix truth = input_of(model, rows, context.silent()).rows.to_matrix();
  const bool is_table = !network.fields.empty();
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
      qualities[j] =
          quality_of(truth, guesses, j, is_table && network.outputs[j].likelihood == Loss::multinomial);
    }
    context.report({"hiding columns", pass + 1, passes, "passes"});
  }
  return qualities;
}

}  // namespace cda
