#pragma once

#include "cda/labels.h"
#include "cda/rows.h"
#include "io/input_stream.h"

namespace cda {

/// Reads UTF-8 text with a line for each of `rows`, as editors, spreadsheets, NumPy, pandas and R save it.
Labels read_text_labels(InputStream& stream, const Rows& rows);

}  // namespace cda
