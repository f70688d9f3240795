#pragma once

#include <optional>
#include <vector>

#include "cda/model.h"
#include "cda/report.h"
#include "cda/rows.h"

namespace cda {

/// How the model's rows fold into pictures, if they do. `rows`, if any, lend theirs to a model without one.
std::optional<ImageShape> picture_shape(const Model& model, const Rows* rows);

/// All that the weights alone say about each block, layer after layer.
std::vector<BlockStatistics> measure_filters(const Model& model, const std::optional<ImageShape>& picture);

}  // namespace cda
