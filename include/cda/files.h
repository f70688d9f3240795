#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace cda {

/// A file that appears whole or not at all: it is written beside its path, under a fresh name, and moved
/// there by `commit`. It has the permissions of any file that it replaces.
class AtomicFile {
 public:
  /// Throws InputError if the path cannot be written.
  explicit AtomicFile(const std::filesystem::path& path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Throws InputError if another process is writing the same path, and removes what killed ones left of it.
  /// It lists the whole folder.
  void claim() const;
  void write(std::string_view bytes);
  /// For a library that writes by itself, and may seek and read back.
  std::FILE* stream() { return file_; }
  /// For one that opens it by name. It is empty for a device or a pipe.
  const std::filesystem::path& partial_path() const { return partial_; }
  void commit();

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path partial_;  // Empty for a device or pipe, which is written in place.
  std::FILE* file_ = nullptr;
  bool is_terminal_ = false;
};

/// Throws InputError if `path` could not be written. Call it before long work.
void require_writable(const std::filesystem::path& path);

/// Makes the folder and any above it. Throws InputError if it cannot.
void make_folders(const std::filesystem::path& folder);

void write_file(const std::filesystem::path& path, std::string_view bytes);
std::string read_file(const std::filesystem::path& path);

/// While one lives, no file that this process reads as data can be replaced by an output, under any of its
/// names: whichever of the two comes second throws InputError. A program has at most one at a time.
/// Without one, the functions do nothing.
class InputGuard {
 public:
  InputGuard();
  InputGuard(const InputGuard&) = delete;
  InputGuard& operator=(const InputGuard&) = delete;
  ~InputGuard();

  /// Readers call it on each file that they open. Call it earlier for an earlier refusal.
  static void add_input(const std::filesystem::path& path);
  /// For a file that is to be written later. `require_writable` calls it.
  static void add_output(const std::filesystem::path& path);
  /// For a file that is written now. `AtomicFile` calls it.
  static void require_no_input(const std::filesystem::path& path);
};

}  // namespace cda
