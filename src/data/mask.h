#pragma once

#include <optional>

#include "cda/rows.h"

namespace cda {

/// A view of `rows` with a gap wherever `mask` is not 0. See `ImputeOptions::mask` for its shapes.
/// Throws InputError if it has none of them.
Rows masked(const Rows& rows, const Rows& mask, const std::optional<ImageShape>& image);

}  // namespace cda
