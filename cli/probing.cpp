#include "probing.h"

#include <fmt/core.h>

#include "cda/error.h"
#include "cda/features.h"

namespace cda::cli {
namespace {

const Labels& labels_of(const Dataset& data, std::string_view file_flag) {
  if (!data.labels) {
    throw InputError(
        fmt::format("{} has no labels, which the probe needs. Name them with --label COLUMN or {} FILE.",
                    data.rows.name(), file_flag));
  }
  return *data.labels;
}

}  // namespace

TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options, const Context& context) {
  const Labels& labels = labels_of(training, "--labels");
  const Labels test_labels = labels_of(test, "--test-labels").recoded(labels.classes);
  if (test.rows.width() != training.rows.width()) {
    throw InputError(fmt::format("{} has {} columns, but {} has {}. Give both sets the same columns.",
                                 test.rows.name(), test.rows.width(), training.rows.name(),
                                 training.rows.width()));
  }
  const auto features = [&](const Rows& rows) {
    return model ? encode(*model, rows, context) : rows.to_matrix();
  };
  TestedProbe tested{fit_probe(features(training.rows), labels, options, context)};
  tested.test_error = error_rate(tested.probe.classifier, features(test.rows), test_labels, context);
  return tested;
}

}  // namespace cda::cli
