#include "io/source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "cda/error.h"
#include "core/text.h"

namespace cda {

namespace fs = std::filesystem;

void Source::refuse_label_column() const {
  if (label_column.empty()) return;
  throw InputError(
      fmt::format("{} holds images with labels of their own, not a table. Leave out --label.", name));
}

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 8;
  std::vector<std::string> quoted;
  Transcoder decoder("UTF-8");
  for (const std::string& name : std::span(names).first(std::min(names.size(), most_shown))) {
    const auto text = decoder.decode(name);
    quoted.push_back(text ? in_quotes(*text) : shown(name));
  }
  const std::size_t more = names.size() - quoted.size();
  return fmt::format("{}{}", fmt::join(quoted, ", "), more == 0 ? "" : fmt::format(" and {} more", more));
}

std::string shown(std::string_view word) {
  std::string start(word.substr(0, 40));
  std::ranges::replace_if(
      start, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '?');
  return in_quotes(start);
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
