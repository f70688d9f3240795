#pragma once

#include <string>
#include <utility>

#include "arguments.h"
#include "cda/table.h"

namespace cda::cli {

/// The flags that override what is guessed about a table.
void add_table_flags(Arguments& arguments, TableOptions& options);

/// The two sides of --label-map's OLD=NEW, either of which may hold "<=" or ">=".
std::pair<std::string, std::string> split_renaming(const std::string& text);

}  // namespace cda::cli
