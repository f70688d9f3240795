#pragma once

#include <filesystem>

namespace cda {

/// Gives the open file the owner, group, mode and access list of `original`, as far as this user and the file
/// system can. Where they cannot, nobody gains access.
void copy_permissions(const std::filesystem::path& original, int descriptor);

}  // namespace cda
