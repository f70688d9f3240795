#include "data/source.h"

#include <fmt/core.h>

#include "cda/error.h"
#include "data/text.h"

namespace cda {

namespace fs = std::filesystem;

void Source::refuse_label_column() const {
  if (label_column.empty()) return;
  throw InputError(
      fmt::format("{} holds images with labels of their own, not a table. Leave out --label.", name));
}

std::string plain_name(const fs::path& path) {
  std::string name = lower_case(path.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name;
}

std::optional<fs::path> find_beside(const fs::path& path, const std::string& wanted) {
  std::optional<fs::path> gzipped;
  std::error_code unlistable;
  for (const auto& entry : fs::directory_iterator(fs::absolute(path).parent_path(), unlistable)) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name == wanted) return entry.path();
    if (name == wanted + ".gz") gzipped = entry.path();
  }
  return gzipped;
}

}  // namespace cda
