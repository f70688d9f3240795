#include "data/named_sets.h"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "cda/error.h"
#include "data/text.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

/// A public data set. Its parts are paths in the publisher's layout, which any format's reader may take.
struct NamedSet {
  std::string_view name;
  std::string_view train;
  std::string_view test;
  std::string_view how_to_get;
};

constexpr std::array named_sets{
    NamedSet{"fashion-mnist", "fashion-mnist/train-images-idx3-ubyte.gz",
             "fashion-mnist/t10k-images-idx3-ubyte.gz",
             "Install Debian's dataset-fashion-mnist, or put the four files from "
             "https://github.com/zalandoresearch/fashion-mnist in fashion-mnist/ under one of those folders"},
    NamedSet{"cifar10", "cifar-10-batches-bin", "cifar-10-batches-bin/test_batch.bin",
             "Unpack https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz in one of those folders"},
};

fs::path from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

fs::path locate(const NamedSet& set, std::string_view part, const std::vector<fs::path>& folders) {
  std::vector<std::string> searched;
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    fs::path path = folder / part;
    if (fs::exists(path, unreadable)) return path;
    if (path.extension() == ".gz" && fs::exists(path.replace_extension(), unreadable)) return path;
    searched.push_back(in_quotes(folder.string()));
  }
  throw InputError(
      fmt::format("{} is not on this machine: there is no '{}' under {}. {}, or set CDA_DATA to the "
                  "folder that has it.",
                  set.name, part, fmt::join(searched, " or "), set.how_to_get));
}

}  // namespace

std::vector<fs::path> data_folders() {
  std::vector<fs::path> folders;
  if (const fs::path own = from_environment("CDA_DATA"); !own.empty()) folders.push_back(own);
  if (const fs::path cache = from_environment("XDG_CACHE_HOME"); !cache.empty()) {
    folders.push_back(cache / "cda");
  } else if (const fs::path home = from_environment("HOME"); !home.empty()) {
    folders.push_back(home / ".cache" / "cda");
  }
  folders.emplace_back("/usr/share/datasets");
  return folders;
}

std::optional<fs::path> find_named_set(const std::string& name, const std::vector<fs::path>& folders) {
  const std::string lower = lower_case(name);
  for (const NamedSet& set : named_sets) {
    if (lower.substr(0, lower.find(':')) != set.name) continue;
    const std::string part = lower.substr(set.name.size());
    if (part == ":train") return locate(set, set.train, folders);
    if (part == ":test") return locate(set, set.test, folders);
    throw InputError(fmt::format("'{0}' names no part of {1}. Write {1}:train or {1}:test.", name, set.name));
  }
  return std::nullopt;
}

std::string list_named_sets() {
  std::vector<std::string> names;
  for (const NamedSet& set : named_sets) names.push_back(fmt::format("{0}:train, {0}:test", set.name));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace cda
