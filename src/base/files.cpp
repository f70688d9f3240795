#include "cda/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "cda/error.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

std::string last_error() {
  return std::generic_category().message(errno);
}

[[noreturn]] void refuse(const fs::path& path, std::string_view reason) {
  throw InputError(fmt::format("cannot write '{}': {}. Name a file in a folder that exists and is writable.",
                               path.string(), reason));
}

bool is_device_or_pipe(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

/// Another writer may commit the file between its opening and its locking.
bool was_moved(std::FILE* file, const fs::path& path) {
  struct stat opened {};
  struct stat named {};
  return fstat(fileno(file), &opened) != 0 || stat(path.c_str(), &named) != 0 ||
         opened.st_ino != named.st_ino;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code error;
  if (!path.has_filename() || fs::is_directory(path, error)) refuse(path, "it is a folder");
  if (!is_device_or_pipe(path)) {
    if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path, error);
    // A fixed name lets the next run reuse what a killed one left; the lock keeps two live runs apart.
    partial_ = path_.string() + ".partial";
  }
  file_ = std::fopen((partial_.empty() ? path_ : partial_).c_str(), "abe");
  if (file_ == nullptr) refuse(path, last_error());
  if (partial_.empty()) return;
  const bool busy =
      flock(fileno(file_), LOCK_EX | LOCK_NB) != 0 ? errno == EWOULDBLOCK : was_moved(file_, partial_);
  if (busy || ftruncate(fileno(file_), 0) != 0) {
    const std::string reason = busy ? "another process is writing it" : last_error();
    std::fclose(file_);
    refuse(path, reason);
  }
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
  std::fclose(file_);
}

void AtomicFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail();
}

void AtomicFile::commit() {
  if (std::fflush(file_) != 0) fail();
  if (partial_.empty()) return;
  if (fsync(fileno(file_)) != 0 || std::rename(partial_.c_str(), path_.c_str()) != 0) fail();
  partial_.clear();
}

void AtomicFile::fail() const {
  const std::string reason = last_error();
  throw IoError(fmt::format(
      "writing '{}' failed: {}. An earlier file of that name is untouched; make room or write elsewhere.",
      path_.string(), reason));
}

void require_writable(const fs::path& path) {
  // Opening a pipe would block, and closing it would end its reader.
  if (!is_device_or_pipe(path)) const AtomicFile trial(path);
}

void make_folders(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw InputError(
        fmt::format("cannot make the folder '{}': {}. Choose another.", folder.string(), error.message()));
  }
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string read_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path)) {
    const std::string reason = file ? "it is a folder" : last_error();
    throw InputError(fmt::format("cannot read '{}': {}. Check the path.", path.string(), reason));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

}  // namespace cda
