#pragma once

#include <cstddef>

#include "cda/table.h"
#include "data/table/grid.h"

namespace cda {

/// Sets the grid's separator, header, width and title lines from its first lines, and returns where the
/// rows start. Spaces can only be the separator if `may_be_spaced`.
std::size_t find_dialect(Grid& grid, const TableOptions& options, bool may_be_spaced);

}  // namespace cda
