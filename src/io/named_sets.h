#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cda {

struct PublishedFile {
  std::string name;
  std::size_t size = 0;
  std::string sha256;
  std::vector<std::string> members;  ///< For a .tar.gz: the files to take from the set's folder in it.

  /// The names of the files that it leaves in the set's folder.
  std::vector<std::string> contents() const { return members.empty() ? std::vector{name} : members; }
};

/// A public data set, kept in the publisher's layout.
struct NamedSet {
  std::string name;
  std::string folder;
  /// Files in that folder, for any format's reader. An empty name stands for the folder itself.
  std::string train;
  std::string test;
  std::string credit;
  std::string address;
  /// Labels come before their images, so that a fetch that stops halfway leaves no images without them.
  std::vector<PublishedFile> files;
};

/// Throws InputError if no set has that name. A part, as in "cifar10:train", is ignored.
const NamedSet& named_set(const std::string& name);

inline constexpr const char* system_data_folder = "/usr/share/datasets";

/// $CDA_DATA, the user's cache and the system's folder, in the order in which they are searched.
std::vector<std::filesystem::path> data_folders();

/// `path` if it exists, or else what gunzip made of it.
std::optional<std::filesystem::path> find_packed_or_not(std::filesystem::path path);

/// The file or folder, under the first of `folders` to have it, for a name such as "cifar10:train".
/// Nothing if no set has that name. Throws InputError if the set has no such part, or is in none of them.
std::optional<std::filesystem::path> find_named_set(const std::string& name,
                                                    const std::vector<std::filesystem::path>& folders);

/// All names, for a message.
std::string list_named_sets();

}  // namespace cda
