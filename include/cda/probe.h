#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/labels.h"
#include "cda/matrix.h"
#include "cda/model.h"

namespace cda {

/// Scores the classes of a row x as `weights` x + `bias`. The highest score wins.
struct LinearClassifier {
  Matrix weights;  ///< Classes × features, for the features as given: any standardising is folded in.
  std::vector<float> bias;
  std::vector<std::string> classes;
  bool one_vs_rest = false;  ///< Probabilities are normalised sigmoids of the scores, not their softmax.
};

struct ProbeOptions {
  /// The objective is the mean log-loss + l2/2 ‖weights‖². Left empty, validation rows choose it.
  std::optional<double> l2;
  /// LIBLINEAR's `-s 0` (unscaled features, no bias) in place of softmax on standardised features.
  bool one_vs_rest = false;
  std::optional<double> c;  ///< LIBLINEAR's C, another way to give l2 = 1 / (C · rows) for `one_vs_rest`.
  std::uint64_t seed = 0;   ///< Picks the rows that are held out.
};

struct Probe {
  LinearClassifier classifier;
  double l2 = 0;
  std::optional<double> c;                 ///< The same strength as LIBLINEAR's C, for `one_vs_rest`.
  std::optional<double> validation_error;  ///< A fraction. Empty where no rows were held out.
};

/// Chooses the strength on held-out rows, then refits on all. Rows without a label are skipped.
/// The same input and thread count give the same result bit for bit.
Probe fit_probe(const Matrix& features, const Labels& labels, const ProbeOptions& options = {},
                const Context& context = {});

/// Chooses the strength on the given validation rows, and never fits to them.
Probe fit_probe(const Matrix& features, const Labels& labels, const Matrix& validation_features,
                const Labels& validation_labels, const ProbeOptions& options = {},
                const Context& context = {});

/// Rows × classes. Each row sums to 1.
Matrix class_probabilities(const LinearClassifier& classifier, const Matrix& features,
                           const Context& context = {});

/// The fraction of labelled rows that get the wrong class. Labels are matched to the classes by name.
double error_rate(const LinearClassifier& classifier, const Matrix& features, const Labels& labels,
                  const Context& context = {});

struct TestedProbe {
  Probe probe;
  double test_error = 0;
};

/// Fits the probe to the model's features, or without a model to the inputs, and tests it.
TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options = {}, const Context& context = {});

}  // namespace cda
