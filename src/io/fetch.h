#pragma once

#include "cda/fetch.h"
#include "io/download.h"
#include "io/named_sets.h"

namespace cda {

/// `fetch` for any set. It is looked for under all of `folders`, and downloaded under the first.
FetchResult fetch(const NamedSet& set, const std::vector<std::filesystem::path>& folders,
                  const FetchOptions& options, const Patience& patience, const Context& context);

}  // namespace cda
