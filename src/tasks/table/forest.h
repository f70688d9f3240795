#pragma once

#include <span>
#include <vector>

#include "cda/matrix.h"

namespace cda {

/// For each row, the share of rows near it that are marked, by extremely randomised trees (Geurts et al.,
/// 2006) that it took no part in. NaN counts as the least value.
std::vector<double> out_of_bag_shares(const Matrix& rows, const std::vector<bool>& is_marked);

}  // namespace cda
