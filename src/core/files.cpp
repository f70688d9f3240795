#include "cda/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>

#include "cda/error.h"
#include "cda/text.h"
#include "core/checksum.h"
#include "core/permissions.h"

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

/// How the temporary names for `path` start. They are hidden, and short however long its name is.
std::string partial_prefix(const fs::path& path) {
  Checksum name;
  name.add(path.filename().native());
  return fmt::format(".cda-partial-{:08x}-", name.value());
}

fs::path fresh_partial(const fs::path& path) {
  std::random_device random;
  return path.parent_path() / fmt::format("{}{:08x}{:08x}", partial_prefix(path), random(), random());
}

/// A writer's lock ends with its process.
bool is_being_written(const fs::path& partial) {
  const int descriptor = open(partial.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(descriptor);
  return is_locked;
}

}  // namespace

AtomicFile::AtomicFile(const fs::path& path) : path_(path) {
  std::error_code error;
  if (!path.has_filename() || fs::is_directory(path, error)) refuse(path, "it is a folder");
  if (error == std::errc::filename_too_long) refuse(path, error.message());
  if (is_device_or_pipe(path)) {
    file_ = std::fopen(path.c_str(), "abe");
    if (file_ == nullptr) refuse(path, last_error());
    is_terminal_ = isatty(fileno(file_)) != 0;
    return;
  }
  InputGuard::require_no_input(path);
  if (fs::is_symlink(path, error)) path_ = fs::weakly_canonical(path, error);
  if (path_.empty()) refuse(path, error.message());
  partial_ = fresh_partial(path_);
  const bool replaces = fs::exists(path_, error);
  const int descriptor = open(partial_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                              replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  file_ = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
  if (file_ == nullptr) refuse(path, last_error());
  flock(descriptor, LOCK_EX);
  if (replaces) copy_permissions(path_, descriptor);
}

AtomicFile::~AtomicFile() {
  if (!partial_.empty()) unlink(partial_.c_str());
  std::fclose(file_);
}

void AtomicFile::claim() const {
  if (partial_.empty()) return;
  const std::string prefix = partial_prefix(path_);
  std::error_code unlisted;
  for (const fs::path& other : fs::directory_iterator(fs::absolute(partial_).parent_path(), unlisted)) {
    if (!other.filename().native().starts_with(prefix) || other.filename() == partial_.filename()) continue;
    if (is_being_written(other)) refuse(path_, "another process is writing it");
    unlink(other.c_str());
  }
}

void AtomicFile::write(std::string_view bytes) {
  std::string shown;
  if (is_terminal_) bytes = shown = printable(bytes);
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
  if (!is_device_or_pipe(path)) AtomicFile(path).claim();
  InputGuard::add_output(path);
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
