#pragma once

#include "cda/model.h"

namespace cda {

/// Of some rows' standardised numbers. Odd rows among them hardly move it.
Bulk fit_bulk(const Matrix& numbers, std::uint64_t seed);

/// Each number's part of a row's squared distance from the nearest clusters.
std::vector<float> distance_parts(const Bulk& bulk, std::span<const float> numbers);

}  // namespace cda
