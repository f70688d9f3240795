#pragma once

#include "cda/data.h"
#include "io/input_stream.h"
#include "io/source.h"

namespace cda {

/// A line for each row: a label, then index:value for each cell that is not 0.
bool has_libsvm_name(const std::filesystem::path& path);
Dataset read_libsvm(const Source& source, InputStream stream);

}  // namespace cda
