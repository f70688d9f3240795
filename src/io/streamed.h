#pragma once

// Rows that stay in a file. Each is fetched with pread, so the system's cache holds what it has room for and
// the process holds nothing. A mapping would keep every touched page resident, and crash on a shortened file.

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cda/streamed.h"
#include "io/array.h"

namespace cda {

/// Values of fewer bytes are simply held in memory.
constexpr std::uint64_t least_streamed_bytes = 32 << 20;

/// The C-ordered array of numbers that starts at `offset` in a file, less any `skipped_column`.
Rows stream_array(const std::filesystem::path& path, std::uint64_t offset, const ArrayHeader& header,
                  std::optional<std::size_t> skipped_column, const std::string& name);

/// What another process needs to stream the same array.
struct ArrayInFile {
  std::string path;
  std::string stamp;  ///< The file's size and time, which tell it from another of its name.
  std::uint64_t offset = 0;
  ElementType type;
  std::size_t stored_width = 0;
  std::size_t skipped_column = 0;  ///< `stored_width` for none.

  /// Whether this process sees the same file.
  bool is_here() const;
  /// The rows at these places. No others are read.
  Rows stream(std::vector<std::size_t> places) const;
};

/// Null unless the source is from `stream_array`.
const ArrayInFile* file_behind(const RowSource& source);

/// The C-ordered array of numbers in `bytes`, which `owner` keeps alive.
Rows view_array(std::span<const char> bytes, std::shared_ptr<const void> owner, const ArrayHeader& header,
                const std::string& name);

class OpenFile;

/// Gathers rows in a file without a name, which goes when the last of them does.
class TemporaryRows {
 public:
  explicit TemporaryRows(std::size_t width);

  void append(const Matrix& rows);
  Rows rows(const std::string& name) const;

 private:
  std::shared_ptr<OpenFile> file_;
  std::size_t width_;
  std::size_t count_ = 0;
};

}  // namespace cda
