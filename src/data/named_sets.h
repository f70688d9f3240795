#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cda {

/// $CDA_DATA, the user's cache and the system's folder, in the order in which they are searched.
std::vector<std::filesystem::path> data_folders();

/// The file or folder, under the first of `folders` to have it, for a name such as "cifar10:train".
/// Nothing if no set has that name. Throws InputError if the set has no such part, or is in none of them.
std::optional<std::filesystem::path> find_named_set(const std::string& name,
                                                    const std::vector<std::filesystem::path>& folders);

/// All names, for a message.
std::string list_named_sets();

}  // namespace cda
