#include "io/fetch.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "cda/error.h"
#include "cda/files.h"
#include "core/text.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// The files being written, by name.
using Outputs = std::map<std::string, AtomicFile>;

/// A set's folder, made ready for writing. It goes with its scope if it is left empty.
class Destination {
 public:
  explicit Destination(fs::path folder) : folder_(std::move(folder)) {
    std::error_code error;
    fs::create_directories(folder_, error);
    if (!error && access(folder_.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
    if (error) {
      throw InputError(fmt::format("cannot write in '{}': {}. Set CDA_DATA to a folder that is writable.",
                                   folder_.string(), error.message()));
    }
  }
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination() { rmdir(folder_.c_str()); }

  Outputs open(const PublishedFile& file) const {
    Outputs outputs;
    for (const std::string& name : file.contents())
      outputs.try_emplace(name, folder_ / name).first->second.claim();
    return outputs;
  }

 private:
  fs::path folder_;
};

bool holds_whole(const fs::path& folder, const PublishedFile& file) {
  return std::ranges::all_of(file.contents(), [&](const std::string& name) {
    return find_packed_or_not(folder / name).has_value();
  });
}

/// Readers take the first copy that they come to, so a partial one hides any later one.
std::optional<fs::path> find_whole_set(const NamedSet& set, const std::vector<fs::path>& folders) {
  for (const fs::path& parent : folders) {
    const fs::path folder = parent / set.folder;
    std::size_t found = 0;
    std::size_t missing = 0;
    for (const PublishedFile& file : set.files) {
      for (const std::string& name : file.contents()) ++(find_packed_or_not(folder / name) ? found : missing);
    }
    if (missing == 0) return folder;
    if (found > 0) break;
  }
  return std::nullopt;
}

std::string base_address(const NamedSet& set, std::string mirror) {
  if (const char* variable = std::getenv("CDA_MIRROR"); mirror.empty() && variable != nullptr)
    mirror = variable;
  if (mirror.empty()) return set.address;
  if (const std::string lower = lower_case(mirror);
      !lower.starts_with("http://") && !lower.starts_with("https://")) {
    throw InputError(
        fmt::format("the mirror '{}' is not a web address. Start it with https:// or http://.", mirror));
  }
  return mirror.ends_with('/') ? mirror : mirror + '/';
}

/// Copies the plain files `folder`/NAME of a .tar.gz to their outputs. No path in the archive is written to.
void unpack_members(const std::string& bytes, const std::string& archive_name, const fs::path& folder,
                    Outputs& outputs, const Context& context) {
  const std::unique_ptr<archive, int (*)(archive*)> owner(archive_read_new(), archive_read_free);
  archive* reader = owner.get();
  archive_read_support_filter_gzip(reader);
  archive_read_support_format_tar(reader);
  const auto require = [&](bool holds, const std::string& name) {
    if (holds) return;
    throw IoError(fmt::format("'{}' cannot be taken from {}. Download and unpack that file yourself.", name,
                              archive_name));
  };

  std::set<std::string> wanted;
  for (const auto& output : outputs) wanted.insert(output.first);
  require(archive_read_open_memory(reader, bytes.data(), bytes.size()) == ARCHIVE_OK, *wanted.begin());
  const std::string task = "unpacking " + archive_name;
  std::string block(1 << 20, '\0');
  while (!wanted.empty()) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    require(status == ARCHIVE_OK || status == ARCHIVE_WARN, *wanted.begin());
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_pathname(entry) == nullptr) continue;
    const fs::path path = fs::path(archive_entry_pathname(entry)).lexically_normal();
    const std::string name = path.filename();
    if (path.parent_path() != folder || wanted.erase(name) == 0) continue;
    while (const la_ssize_t count = archive_read_data(reader, block.data(), block.size())) {
      require(count > 0, name);
      outputs.at(name).write({block.data(), static_cast<std::size_t>(count)});
    }
    context.report({task, outputs.size() - wanted.size(), outputs.size(), "files"});
  }
}

}  // namespace

FetchResult fetch(const NamedSet& set, const std::vector<fs::path>& folders, const FetchOptions& options,
                  const Patience& patience, const Context& context) {
  if (const auto present = options.force ? std::nullopt : find_whole_set(set, folders)) return {*present};
  if (folders.front() == system_data_folder)
    throw InputError(fmt::format("{} has nowhere to go, as HOME is not set. Set CDA_DATA.", set.name));
  const std::string address = base_address(set, options.mirror);
  const fs::path folder = folders.front() / set.folder;
  const Destination destination(folder);

  std::vector<PublishedFile> files = set.files;
  if (!options.force) std::erase_if(files, [&](const auto& file) { return holds_whole(folder, file); });
  std::size_t total = 0;
  for (const PublishedFile& file : files) total += file.size;
  context.note(fmt::format("Fetching {} ({:.1f} MB) from {}\n{}", set.name, static_cast<double>(total) / 1e6,
                           address, set.credit));

  const std::string task = "downloading " + set.name;
  const std::size_t steps = total / 1000 + 1;  // The last is taken once every file is verified.
  std::size_t done = 0;
  const auto report = [&](std::size_t count) { context.report({task, (done + count) / 1000, steps, "kB"}); };
  for (const PublishedFile& file : files) {
    Outputs outputs = destination.open(file);  // First, so that a refusal costs no download.
    const std::string bytes = download(address + file.name, file, patience, report, context);
    done += file.size;
    if (done == total) context.report({task, steps, steps, "kB"});
    if (file.members.empty()) {
      outputs.at(file.name).write(bytes);
    } else {
      unpack_members(bytes, file.name, set.folder, outputs, context);
    }
    for (auto& [name, output] : outputs) output.commit();
  }
  return {folder, total};
}

FetchResult fetch(const std::string& name, const FetchOptions& options, const Context& context) {
  return fetch(named_set(name), data_folders(), options, Patience{}, context);
}

}  // namespace cda
