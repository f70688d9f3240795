#pragma once

#include "cda/train.h"

namespace cda {

/// Throws InputError if the rows have more batches than can be corrected.
void require_correctable(const Rows& rows);

/// What a model of cells, or of other long rows of counts, needs besides its network. `job` has the `given`
/// rows conformed. Other models stay as they are.
void finish_counts(Model& model, const TrainingJob& job, const Rows& given, const Context& context);

}  // namespace cda
