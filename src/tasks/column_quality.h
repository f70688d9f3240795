#pragma once

#include <optional>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// How well a model of a table or of counts rebuilds each column while that column is hidden from it:
/// 1 − error / the error of the best constant guess. The error is squared, or for categories the share wrong.
/// A column that does not vary in `rows` has no value. `rows` are held in memory, so give a sample.
std::vector<std::optional<double>> column_quality(const Model& model, const Rows& rows,
                                                  const Context& context);

/// The features of `rows` along their two principal components.
Matrix feature_map(const Model& model, const Rows& rows, const Context& context);

}  // namespace cda
