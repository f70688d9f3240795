#pragma once

#include <string_view>

#include "cda/rows.h"

namespace cda {

/// Throws InputError for the first value that `is_wrong`, if the rows hold one.
void refuse_cell(const Rows& rows, bool (*is_wrong)(float), std::string_view advice);

}  // namespace cda
