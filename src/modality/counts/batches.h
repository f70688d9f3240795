#pragma once

// Batches are corrected as in Harmony (Korsunsky et al., 2019), with all that later cells need kept in the
// model.

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

struct CellBatch {
  std::string name;  ///< Empty for rows that have no batches.
  std::vector<std::size_t> rows;
};

/// None is empty.
std::vector<CellBatch> batches_of(const Rows& rows);

BatchCorrection fit_correction(const Matrix& features, const std::vector<CellBatch>& batches,
                               std::uint64_t seed, const Context& context);

/// A cell of a known batch depends on no other. A new batch is fitted to the anchors, as a whole.
void correct(const BatchCorrection& correction, const std::vector<CellBatch>& batches, Matrix& features,
             const Context& context);

}  // namespace cda
