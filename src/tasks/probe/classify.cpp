#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "cda/error.h"
#include "cda/probe.h"
#include "core/product.h"
#include "core/threads.h"
#include "tasks/probe/examples.h"
#include "tasks/probe/link.h"

namespace cda {
namespace {

constexpr std::size_t rows_between_polls = 2048;

void check_shapes(const LinearClassifier& classifier, const Matrix& features) {
  const Matrix& weights = classifier.weights;
  if (weights.empty() || weights.rows() != classifier.bias.size() ||
      weights.rows() != classifier.classes.size()) {
    throw InputError(fmt::format(
        "the classifier has {} × {} weights, {} biases and {} classes. Each class needs a row of weights and "
        "a bias: fit it first.",
        weights.rows(), weights.cols(), classifier.bias.size(), classifier.classes.size()));
  }
  if (features.cols() != weights.cols()) {
    throw InputError(
        fmt::format("the rows have {} features, but the classifier was fitted to {}. Encode them as its "
                    "training rows were.",
                    features.cols(), weights.cols()));
  }
}

Matrix class_scores(const LinearClassifier& classifier, const Matrix& features, const Context& context) {
  const ThreadLimit limit(context.threads);
  check_shapes(classifier, features);
  probe::check_values(features, "input");
  Matrix scores(features.rows(), classifier.bias.size());
  for (std::size_t first = 0; first < scores.rows(); first += rows_between_polls) {
    context.poll();
    const View rows(&features(first, 0), std::min(rows_between_polls, scores.rows() - first),
                    features.cols());
    multiply_rows(rows, transposed(classifier.weights), &scores(first, 0));
  }
  for (std::size_t i = 0; i < scores.rows(); ++i)
    std::ranges::transform(scores.row(i), classifier.bias, &scores(i, 0), std::plus());
  return scores;
}

}  // namespace

Matrix class_probabilities(const LinearClassifier& classifier, const Matrix& features,
                           const Context& context) {
  Matrix scores = class_scores(classifier, features, context);
  for (std::size_t i = 0; i < scores.rows(); ++i) to_probabilities(scores.row(i), classifier.one_vs_rest);
  return scores;
}

double error_rate(const LinearClassifier& classifier, const Matrix& features, const Labels& labels,
                  const Context& context) {
  const Matrix scores = class_scores(classifier, features, context);
  const auto examples = probe::labelled_examples(features, labels, "test", classifier.classes);
  double wrong = 0;
  for (std::size_t i = 0; i < examples.size(); ++i) {
    wrong += best_class(scores.row(examples.rows[i])) != examples.codes[i];
  }
  return wrong / examples.size();
}

}  // namespace cda
