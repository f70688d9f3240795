#pragma once

#include "cda/data.h"
#include "data/sparse.h"
#include "io/source.h"
#include "io/sparse/tenx_files.h"

namespace cda {

/// A matrix with a row for each barcode and a column for each gene, whichever way it was stored. Without
/// lists it stays as it is. Throws InputError if its shape disagrees with them.
Dataset cells_as_rows(SparseEntries entries, const TenxFiles& files, const Source& source);

}  // namespace cda
