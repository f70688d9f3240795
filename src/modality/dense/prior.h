#pragma once

#include "cda/model.h"
#include "core/random.h"

namespace cda {

/// Rows `first` … `first + count` of the endless draws that `key` names.
Matrix draw_from(const Prior& prior, Key key, std::size_t first, std::size_t count);

/// Moves each value into its column's range.
void clip_to(const Prior& prior, Matrix& rows);

}  // namespace cda
