#pragma once

#include "cda/model.h"
#include "core/random.h"

namespace cda {

/// The outline of `rows`, for a first layer that has its preparation.
/// Tables and counts, which no Gaussian fits, get an empty one.
Prior fit_outline(const Rows& rows, const Layer& layer);

/// Rows `first` … `first + count` of the endless draws that `key` names.
Matrix draw_from(const Prior& outline, Key key, std::size_t first, std::size_t count);

/// Moves each value into its column's range.
void clip_to(const Prior& outline, Matrix& rows);

}  // namespace cda
