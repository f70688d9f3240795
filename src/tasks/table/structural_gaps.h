#pragma once

#include "cda/model.h"

namespace cda {

/// For each column, the value of another that explains its gaps, if there is one. At least half of the gaps
/// must lie in rows with that value, none of those rows may have the column, and that must be far beyond
/// chance.
std::vector<std::optional<StructuralGap>> structural_gaps(const Matrix& rows);

}  // namespace cda
