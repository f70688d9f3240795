#pragma once

#include <optional>
#include <vector>

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// The squared error, or 1 for a wrong category. A gap in the truth has none.
double cell_error(double guess, double truth, bool is_categorical);
/// Its sum over column `j` for the best constant guess: the mean, or the commonest category.
double constant_error(const Matrix& truth, std::size_t j, bool is_categorical);

/// How well a model of a table or of counts rebuilds each column while that column is hidden from it:
/// 1 − error / constant_error.
/// A column that does not vary in `rows` has no value. `rows` are held in memory, so give a sample.
std::vector<std::optional<double>> column_quality(const Model& model, const Rows& rows,
                                                  const Context& context);

}  // namespace cda
