#pragma once

#include <functional>

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// From counts to features.
using Encoder = std::function<Matrix(const Matrix&)>;

/// Some of each cell's molecules are predicted from the features of its others, so that what is learnt is
/// never the noise. If `keeps_totals`, a cell's expected counts add up to its own total.
Smoother fit_smoother(const Rows& cells, const Encoder& encode, bool keeps_totals, std::uint64_t seed,
                      const Context& context);

Matrix expected_counts(const Smoother& smoother, const Matrix& features, const Matrix& counts);

}  // namespace cda
