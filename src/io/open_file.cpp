#include "io/open_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "cda/error.h"

namespace cda {

OpenFile::OpenFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) fail("opening", "Check the path");
}

OpenFile::~OpenFile() {
  close(descriptor_);
}

void OpenFile::read(std::uint64_t offset, std::span<char> out) const {
  for (std::size_t done = 0; done < out.size();) {
    const ssize_t count =
        pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = ENODATA;
    if (count <= 0 && errno != EINTR) fail("reading", "Leave it unchanged while it is in use");
    done += std::max<ssize_t>(count, 0);
  }
}

void OpenFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail("writing", "Make room, or set TMPDIR to another folder");
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void OpenFile::fail(std::string_view action, std::string_view advice) const {
  const std::string reason = std::generic_category().message(errno);
  throw IoError(fmt::format("{} {} failed: {}. {}.", action, name_, reason, advice));
}

std::shared_ptr<OpenFile> temporary_file() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  std::string path = folder / "cda-XXXXXX";
  const int descriptor = error ? -1 : mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0)
    throw IoError("cannot make a temporary file for the prepared rows. Set TMPDIR to a writable folder.");
  unlink(path.c_str());
  return std::make_shared<OpenFile>(descriptor, fmt::format("a temporary file in '{}'", folder.string()));
}

}  // namespace cda
