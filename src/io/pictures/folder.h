#pragma once

#include "cda/data.h"
#include "io/source.h"

namespace cda {

/// A picture, or a folder with some at any depth. The sub-folders at its top are their labels.
/// Formats other than PNG and JPEG are recognised, so that reading refuses them by name.
bool is_pictures(const std::filesystem::path& path);
Dataset read_pictures(const Source& source);

}  // namespace cda
