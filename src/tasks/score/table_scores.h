#pragma once

#include "cda/context.h"
#include "cda/model.h"
#include "tasks/score/level_errors.h"

namespace cda {

// Anomaly scores under the conditional loss. Each row is judged by the member that cannot have learnt from
// it.

/// From conformed rows: `training` ones, and those that p-values are to compare with.
Detector table_detector(const Model& model, const Rows& training, const Rows& compared,
                        const Context& context);

/// Visits the cells' parts of conformed rows' scores, in order.
void for_each_table_score(const Model& model, const Rows& rows, const Context& context,
                          const LevelErrors::Visit& visit);

}  // namespace cda
