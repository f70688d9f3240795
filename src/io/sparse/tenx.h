#pragma once

#include "cda/data.h"
#include "data/sparse.h"
#include "io/source.h"
#include "io/sparse/tenx_files.h"

namespace cda {

struct Feature {
  std::string id;
  std::string name;
  std::string other_type;  ///< Such as "Antibody Capture". Empty for a gene, and where the list has no genes.
};

/// The rows that read(columns) gives for the features that are genes, under their names.
Dataset with_genes(const std::vector<Feature>& features, const Source& source,
                   const std::function<Rows(const std::vector<std::size_t>&)>& read);

/// A matrix with a row for each barcode and a column for each gene, whichever way it was stored. Without
/// lists it stays as it is. Throws InputError if its shape disagrees with them.
Dataset cells_as_rows(SparseEntries entries, const TenxFiles& files, const Source& source);

}  // namespace cda
