#pragma once

#include <vector>

#include "cda/context.h"
#include "cda/rows.h"

namespace cda {

struct VariableGenes {
  std::vector<std::size_t> genes;  ///< They rise.
  Matrix shares;                   ///< 1 × all genes: of the molecules.
};

/// The `count` genes that vary most within batches, or all for 0. Throws InputError if no cell has a
/// molecule.
VariableGenes variable_genes(const Rows& cells, std::size_t count, const Context& context);

}  // namespace cda
