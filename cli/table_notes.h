#pragma once

#include <vector>

#include "cda/context.h"
#include "cda/data.h"

namespace cda::cli {

/// Names a table's categories that a model's `columns` lack, since they may be only another spelling.
void note_unknown_categories(const Dataset& data, const std::vector<Column>& columns, const Context& context);

}  // namespace cda::cli
