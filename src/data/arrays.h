#pragma once

// An array's columns are coded as a table's are, where they have sentinels or would lose digits in float32.

#include "cda/schema.h"

namespace cda {

/// Columns of plain numbers, which a table matches by these `names`, or without any by position.
std::vector<Column> number_columns(const std::vector<std::string>& names, std::size_t width);

/// Empty unless some column has a sentinel or needs an origin.
std::vector<Column> infer_array_columns(const Rows& rows, const Context& context);

/// A view of `rows` less the columns' origins, and with NaN for their gaps. Rows that need none, and rows
/// that are coded already, stay as they are.
Rows coded_array(const Rows& rows, const std::vector<Column>& columns);

}  // namespace cda
