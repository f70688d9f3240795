#include "cda/probe.h"

#include <algorithm>

#include "cda/error.h"
#include "cda/features.h"
#include "core/threads.h"
#include "io/gather.h"
#include "modality/table/bins.h"

namespace cda {
namespace {

/// The values themselves. A table with categories or gaps is one-hot coded, with the mean for a missing
/// number.
std::pair<Matrix, Matrix> raw_inputs(const Rows& given_training, const Rows& given_test,
                                     const Context& context) {
  const Schema schema = infer_schema(given_training, context);
  const Rows training = conform(schema, given_training).rows;
  const Rows test = conform(schema, given_test, context).rows;
  const bool has_gaps = training.range().has_gaps || test.range().has_gaps;
  if (schema.columns.empty() || (!has_gaps && std::ranges::none_of(schema.columns, &Column::is_categorical)))
    return {read_in_parallel(training, 0, training.count()), read_in_parallel(test, 0, test.count())};
  const ColumnCoding coding = fit_codings(training, 1);
  return {coding.coded(training, Clip::never).to_matrix(), coding.coded(test, Clip::never).to_matrix()};
}

}  // namespace

TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options, const Context& context) {
  if (!training.labels || !test.labels) throw InputError("the probe needs labels for both sets of rows.");
  const ThreadLimit limit(context.threads);
  require_aligned(training);
  require_aligned(test);
  training.labels->require_classes();
  const Labels test_labels = test.labels->recoded(training.labels->classes);
  const auto [features, test_features] =
      model ? std::pair(encode(*model, training.rows, context), encode(*model, test.rows, context))
            : raw_inputs(training.rows, test.rows, context);
  TestedProbe tested{fit_probe(features, *training.labels, options, context)};
  tested.test_error = error_rate(tested.probe.classifier, test_features, test_labels, context);
  return tested;
}

}  // namespace cda
