#include "io/pictures/listing.h"

#include <fmt/format.h>

#include <algorithm>

#include "cda/error.h"
#include "core/text.h"
#include "io/pictures/formats.h"

namespace cda {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const std::string& name) {
  // iCloud leaves ".a.jpg.icloud" in place of a file that it has yet to download.
  if (name.starts_with('.')) return !name.ends_with(".icloud");
  return name == "__MACOSX" || name == "@eaDir" || name == "Thumbs.db" || lower_case(name) == "desktop.ini";
}

void add_file(const fs::path& file, Listing& listing) {
  std::error_code missing;
  const bool is_picture =
      !fs::is_other(file, missing) && !(picture_format_by_name(file).empty() && picture_format(file).empty());
  (is_picture ? listing.pictures : listing.others).push_back(file);
}

/// Follows links, except those that lead back to a folder `above`.
void add_folder(const fs::path& folder, std::vector<fs::path> above, Listing& listing) {
  std::error_code error;
  const fs::path real = fs::canonical(folder, error);
  if (std::ranges::count(above, real) > 0) return;
  above.push_back(real);
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (is_hidden(entry.path().filename().string())) continue;
    std::error_code broken_link;
    entry.is_directory(broken_link) ? add_folder(entry.path(), above, listing)
                                    : add_file(entry.path(), listing);
  }
  if (error) {
    throw InputError(
        fmt::format("cannot read '{}': {}. Check the folder.", folder.string(), error.message()));
  }
}

}  // namespace

Listing list_pictures(const fs::path& path) {
  Listing listing;
  fs::is_directory(path) ? add_folder(path, {}, listing) : add_file(path, listing);
  std::ranges::sort(listing.pictures);
  std::ranges::sort(listing.others);
  return listing;
}

}  // namespace cda
