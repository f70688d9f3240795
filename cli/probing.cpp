#include "probing.h"

#include "cda/features.h"
#include "data_flags.h"

namespace cda::cli {

TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options, const Context& context) {
  require_testable(training, test);
  const auto features = [&](const Rows& rows) {
    return model ? encode(*model, rows, context) : rows.to_matrix();
  };
  TestedProbe tested{fit_probe(features(training.rows), *training.labels, options, context)};
  tested.test_error = error_rate(tested.probe.classifier, features(test.rows), *test.labels, context);
  return tested;
}

}  // namespace cda::cli
