#pragma once

#include <string>

#include "cda/search.h"

namespace cda::cli {

/// Has the Python package, which can speak to Dask, take the search to its end in the job's folder.
void search_on_cluster(const SearchJob& job, const std::string& scheduler, const Context& context);

}  // namespace cda::cli
