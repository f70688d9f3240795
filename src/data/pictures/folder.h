#pragma once

#include "cda/data.h"
#include "data/source.h"

namespace cda {

/// A PNG or JPEG file, or a folder with some at any depth. The sub-folders at its top are their labels.
bool is_pictures(const std::filesystem::path& path);
Dataset read_pictures(const Source& source);

}  // namespace cda
