#pragma once

#include <filesystem>
#include <iosfwd>
#include <string>

#include "cda/table.h"
#include "data/table/grid.h"

namespace cda {

/// A grid with its text, name and encoding. Throws InputError if the file is not text in that encoding.
Grid load_text(InputStream& stream, const std::string& encoding);

/// See `Table::write`.
void write_changed(const Grid& grid, const std::filesystem::path& destination, const Table::Changes& changes,
                   std::ostream& standard_output);

}  // namespace cda
