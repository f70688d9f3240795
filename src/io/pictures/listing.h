#pragma once

#include <filesystem>
#include <vector>

namespace cda {

/// What a folder holds at any depth, in order of path. Hidden files and the system's own are in neither list.
struct Listing {
  std::vector<std::filesystem::path> pictures;  ///< Of any format, sound or not.
  std::vector<std::filesystem::path> others;
};

/// Lists a folder, through links too, or a file by itself. Throws InputError if a folder can't be read.
Listing list_pictures(const std::filesystem::path& path);

}  // namespace cda
