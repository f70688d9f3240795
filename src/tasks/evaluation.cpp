#include "cda/evaluation.h"

#include <algorithm>

#include "base/message.h"
#include "base/threads.h"
#include "cda/error.h"
#include "cda/features.h"
#include "prepare/coding.h"
#include "prepare/gather.h"

namespace cda {
namespace {

/// The values themselves. A table with categories or gaps is one-hot coded, with the mean for a missing
/// number.
Matrix raw_inputs(const Rows& rows, const Dataset& training, const Dataset& test) {
  const std::vector<Column> columns = training.rows.source().columns();
  const Rows matched =
      rows.matched_to(columns).aligned_to(training.rows.width(), training.rows.source().facts().first_index);
  if (matched.width() != training.rows.width()) {
    throw InputError(message(rows.name(), " has ", matched.width(), " columns, but ", training.rows.name(),
                             " has ", training.rows.width(), ". Give both sets the same columns."));
  }
  const bool has_gaps = training.rows.range().has_gaps || test.rows.matched_to(columns).range().has_gaps;
  if (columns.empty() || (!has_gaps && std::ranges::none_of(columns, &Column::is_categorical)))
    return read_in_parallel(matched, 0, matched.count());
  return coded_rows(fit_codings(training.rows, columns, 1), matched, Clip::never).to_matrix();
}

}  // namespace

TestedProbe test_probe(const std::optional<Model>& model, const Dataset& training, const Dataset& test,
                       const ProbeOptions& options, const Context& context) {
  if (!training.labels || !test.labels) throw InputError("the probe needs labels for both sets of rows.");
  const ThreadLimit limit(context.threads);
  require_aligned(training);
  require_aligned(test);
  const Labels test_labels = test.labels->recoded(training.labels->classes);
  const auto features = [&](const Rows& rows) {
    return model ? encode(*model, rows, context) : raw_inputs(rows, training, test);
  };
  TestedProbe tested{fit_probe(features(training.rows), *training.labels, options, context)};
  tested.test_error = error_rate(tested.probe.classifier, features(test.rows), test_labels, context);
  return tested;
}

}  // namespace cda
