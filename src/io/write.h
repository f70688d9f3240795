#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string_view>

#include "cda/files.h"

namespace cda {

using WritePiece = std::function<void(std::string_view)>;

/// Throws IoError if the stream fails.
void print_piece(std::ostream& standard_output, std::string_view piece);

/// Calls whichever writer `destination` asks for. A file appears whole or not at all.
void write_table(const std::filesystem::path& destination, std::ostream& standard_output,
                 const std::function<void(AtomicFile&)>& as_npy,
                 const std::function<void(const WritePiece&)>& as_csv);

}  // namespace cda
