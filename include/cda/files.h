#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace cda {

/// A file that appears whole or not at all: it is written beside its path and moved there by `commit`.
class AtomicFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_;  // Empty for a device or pipe, which is written in place.
  std::FILE* file_ = nullptr;
};

/// Throws InputError if `path` could not be written. Call it before long work.
void require_writable(const std::filesystem::path& path);

/// Makes the folder and any above it. Throws InputError if it cannot.
void make_folders(const std::filesystem::path& folder);

void write_file(const std::filesystem::path& path, std::string_view bytes);
std::string read_file(const std::filesystem::path& path);

}  // namespace cda
