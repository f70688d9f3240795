#include "cda/files.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "cda/error.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// What all names of a file share, links included.
using FileId = std::pair<dev_t, ino_t>;

struct GuardedFiles {
  std::map<FileId, fs::path> inputs;
  std::map<FileId, fs::path> outputs;
};

std::optional<GuardedFiles> guarded;
std::mutex guarded_mutex;

/// Calls work(id) if a guard lives and `path` is a regular file, which is all that an output replaces.
template <class Work>
void if_guarded(const fs::path& path, const Work& work) {
  struct stat status {};
  if (!guarded || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const std::scoped_lock lock(guarded_mutex);
  work(FileId(status.st_dev, status.st_ino));
}

[[noreturn]] void refuse_overwriting(const fs::path& output, const fs::path& input) {
  throw InputError(fmt::format("writing '{}' would overwrite the input '{}'. Give the output another name.",
                               output.string(), input.string()));
}

}  // namespace

InputGuard::InputGuard() {
  guarded.emplace();
}

InputGuard::~InputGuard() {
  guarded.reset();
}

void InputGuard::add_input(const fs::path& path) {
  if_guarded(path == "-" ? "/dev/stdin" : path, [&](FileId id) {
    if (guarded->outputs.contains(id)) refuse_overwriting(guarded->outputs[id], path);
    guarded->inputs.emplace(id, path);
  });
}

void InputGuard::add_output(const fs::path& path) {
  require_no_input(path);
  if_guarded(path, [&](FileId id) { guarded->outputs.emplace(id, path); });
}

void InputGuard::require_no_input(const fs::path& path) {
  if_guarded(path, [&](FileId id) {
    if (guarded->inputs.contains(id)) refuse_overwriting(path, guarded->inputs[id]);
  });
}

}  // namespace cda
