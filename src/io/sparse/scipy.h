#pragma once

#include <functional>
#include <string>

#include "cda/rows.h"
#include "io/input_stream.h"

namespace cda {

/// Reads what scipy.sparse.save_npz wrote. `open` gives the archive's array of some name.
Rows read_scipy_matrix(const std::function<InputStream(const std::string&)>& open, const std::string& name);

}  // namespace cda
