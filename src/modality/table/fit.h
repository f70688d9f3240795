#pragma once

#include "cda/rows.h"
#include "model/marginal.h"

namespace cda {

/// Of a column of numbers, in which NaN is a gap.
Marginal fit_marginal(std::vector<float> values, std::size_t bins);

/// Of a column of so many categories.
Marginal fit_categories(std::span<const float> values, std::size_t count);

/// Of each column. Throws InputError if they pass the limit on a network's outputs.
std::vector<Marginal> fit_marginals(const Rows& rows, std::size_t bins);

}  // namespace cda
