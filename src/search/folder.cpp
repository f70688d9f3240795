#include "search/folder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "search/results.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

fs::path made(const fs::path& folder) {
  make_folders(folder);
  return folder;
}

}  // namespace

SearchFolder::SearchFolder(const fs::path& path) : path_(made(path)), lock_(path / "search") {
  lock_.claim();
  for (const fs::path& file : {table(), best_model(), store(), path / "report.html"}) {
    if (fs::exists(journal()) || !fs::exists(file)) continue;
    throw InputError(fmt::format(
        "a search would overwrite '{}', which is not from one. Choose another folder.", file.string()));
  }
}

Journal SearchFolder::read_or(Journal fresh) const {
  if (!fs::exists(journal())) return fresh;
  Journal earlier = deserialize_journal(read_file(journal()), fmt::format("'{}'", journal().string()));
  std::vector<std::string> changed;
  for (const auto& [name, value] : fresh.identity) {
    if (name != "data" && earlier.identity[name] != value) changed.push_back(name);
  }
  if (changed.empty() && earlier.identity["data"] == fresh.identity["data"]) return earlier;
  // Other rows are held out in another number, which is then no fault of the options.
  const bool data_may_differ = changed.empty() || changed == std::vector<std::string>{"validation"};
  throw InputError(fmt::format(
      "'{}' holds a search with other {}. Repeat that search's command, or choose another folder.",
      path_.string(),
      data_may_differ ? "data or validation rows" : fmt::format("options ({})", fmt::join(changed, ", "))));
}

void SearchFolder::write(const Journal& journal) const {
  write_file(this->journal(), serialize(journal));
}

}  // namespace cda
