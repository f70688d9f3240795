#include "io/named_sets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "cda/error.h"
#include "cda/text.h"
#include "core/text.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

const std::vector<NamedSet>& named_sets() {
  static const std::vector<NamedSet> sets{
      {.name = "fashion-mnist",
       .folder = "fashion-mnist",
       .train = "train-images-idx3-ubyte.gz",
       .test = "t10k-images-idx3-ubyte.gz",
       .credit = "Fashion-MNIST is by Xiao, Rasul and Vollgraf, under the MIT licence.",
       .address = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/",
       .files = {{"train-labels-idx1-ubyte.gz", 29'515,
                  "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845"},
                 {"train-images-idx3-ubyte.gz", 26'421'880,
                  "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84"},
                 {"t10k-labels-idx1-ubyte.gz", 5'148,
                  "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5"},
                 {"t10k-images-idx3-ubyte.gz", 4'422'102,
                  "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073"}}},
      {.name = "cifar10",
       .folder = "cifar-10-batches-bin",
       .train = "",
       .test = "test_batch.bin",
       .credit = "CIFAR-10 is by Krizhevsky, Nair and Hinton; cite Krizhevsky 2009.",
       .address = "https://www.cs.toronto.edu/~kriz/",
       .files = {{"cifar-10-binary.tar.gz",
                  170'052'171,
                  "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd",
                  {"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin", "data_batch_4.bin",
                   "data_batch_5.bin", "test_batch.bin"}}}},
      {.name = "norb",
       .folder = "norb-v1.0-small",
       .train = "smallnorb-5x46789x9x18x6x2x96x96-training-dat.mat.gz",
       .test = "smallnorb-5x01235x9x18x6x2x96x96-testing-dat.mat.gz",
       .credit = "Small NORB is by Huang and LeCun, for research only.",
       .address = "https://cs.nyu.edu/~ylclab/data/norb-v1.0-small/",
       .files = {{"smallnorb-5x46789x9x18x6x2x96x96-training-cat.mat.gz", 348,
                  "2784e542c1922060691090952b6cd6278879a216c90f81476f0f00256d42cdaa"},
                 {"smallnorb-5x46789x9x18x6x2x96x96-training-info.mat.gz", 71'052,
                  "de7eb932ebe7a4ee16217fead60660d0eb3d23632c2f4d1c51f88c501c17bf32"},
                 {"smallnorb-5x46789x9x18x6x2x96x96-training-dat.mat.gz", 131'896'188,
                  "5ffd6272a07d32695ee1082a26a41a93a37aab8c28da047f8c34ed348d214873"},
                 {"smallnorb-5x01235x9x18x6x2x96x96-testing-cat.mat.gz", 347,
                  "ecaf6d5bb8c3bc5eab9cf0258f6d2198dd474e016e374836fc097f2e5ff509ff"},
                 {"smallnorb-5x01235x9x18x6x2x96x96-testing-info.mat.gz", 10'428,
                  "16adf314226327ee006d1a44db8cfef52773c06c829951d5653a9f6f310248a2"},
                 {"smallnorb-5x01235x9x18x6x2x96x96-testing-dat.mat.gz", 130'799'817,
                  "cf7104eed3e51174d2f65b66d1e5878b9da233b886f161b0d88f4510ba2c7474"}}},
  };
  return sets;
}

const NamedSet* set_called(const std::string& name) {
  const auto& sets = named_sets();
  const auto found = std::ranges::find(sets, lower_case(name.substr(0, name.find(':'))), &NamedSet::name);
  return found == sets.end() ? nullptr : &*found;
}

fs::path from_environment(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

fs::path locate(const NamedSet& set, const std::string& part, const std::vector<fs::path>& folders) {
  // A folder counts only if it holds the set's first file.
  const fs::path wanted = fs::path(set.folder) / (part.empty() ? set.files[0].contents()[0] : part);
  std::vector<std::string> searched;
  for (const fs::path& folder : folders) {
    if (const auto path = find_packed_or_not(folder / wanted))
      return part.empty() ? path->parent_path() : *path;
    searched.push_back(in_quotes(folder.string()));
  }
  throw InputError(
      fmt::format("{0} is not on this machine: there is no '{1}' under {2}. Run 'cda fetch {0}', or set "
                  "CDA_DATA to the folder that has it.",
                  set.name, wanted.string(), fmt::join(searched, " or ")));
}

}  // namespace

const NamedSet& named_set(const std::string& name) {
  if (const NamedSet* set = set_called(name)) return *set;
  std::vector<std::string> names;
  for (const NamedSet& set : named_sets()) names.push_back(set.name);
  throw InputError(fmt::format("no data set is called '{}'.{} Give one of: {}.", name,
                               did_you_mean(lower_case(name), names), fmt::join(names, ", ")));
}

std::vector<fs::path> data_folders() {
  std::vector<fs::path> folders;
  if (const fs::path own = from_environment("CDA_DATA"); !own.empty()) folders.push_back(own);
  if (const fs::path cache = from_environment("XDG_CACHE_HOME"); !cache.empty()) {
    folders.push_back(cache / "cda");
  } else if (const fs::path home = from_environment("HOME"); !home.empty()) {
    folders.push_back(home / ".cache" / "cda");
  }
  folders.emplace_back(system_data_folder);
  return folders;
}

std::optional<fs::path> find_packed_or_not(fs::path path) {
  std::error_code unreadable;
  if (fs::exists(path, unreadable)) return path;
  if (path.extension() == ".gz" && fs::exists(path.replace_extension(), unreadable)) return path;
  return std::nullopt;
}

std::optional<fs::path> find_named_set(const std::string& name, const std::vector<fs::path>& folders) {
  const NamedSet* set = set_called(name);
  if (set == nullptr) return std::nullopt;
  const std::string part = lower_case(name.substr(set->name.size()));
  if (part == ":train") return locate(*set, set->train, folders);
  if (part == ":test") return locate(*set, set->test, folders);
  throw InputError(fmt::format("'{0}' names no part of {1}. Write {1}:train or {1}:test.", name, set->name));
}

std::string list_named_sets() {
  std::vector<std::string> names;
  for (const NamedSet& set : named_sets()) names.push_back(fmt::format("{0}:train, {0}:test", set.name));
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace cda
