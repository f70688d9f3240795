#pragma once

// Tables among the formats that `read_dataset` knows.

#include <filesystem>

#include "cda/data.h"
#include "io/source.h"

namespace cda {

/// By its name; or standard input or a pipe, which cannot be looked into first.
bool is_table(const std::filesystem::path& path);
/// A file that starts as text does.
bool holds_text(const std::filesystem::path& path);
Dataset read_table(const Source& source, InputStream& stream);

/// For a source that is no table. Throws InputError if the options ask something of its columns or cells.
void refuse_column_options(const Source& source);
/// Throws InputError, with the way to get it in, if the name is that of a table which is not text.
void refuse_foreign_table(const std::filesystem::path& path);

}  // namespace cda
