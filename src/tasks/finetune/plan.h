#pragma once

#include <vector>

#include "cda/classifier.h"

namespace cda::finetuning {

/// What the options come to for one model and one set of rows.
struct Plan {
  std::vector<FinetuneRun>
      runs;  ///< To choose among, beside the probe. Without validation, the first is made.
  double validation = 0;
};

/// For valid options, a method other than the probe, and `rows` labelled rows.
Plan make_plan(const FinetuneOptions& options, const Model& model, std::size_t rows);

/// The run of a regressor, or of a table's classifier.
FinetuneRun ensemble_run(const FinetuneOptions& options, const Model& model, std::size_t rows);

}  // namespace cda::finetuning
