#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "cda/context.h"

namespace cda {

struct FetchOptions {
  /// A base address that serves the publisher's file names. Empty means $CDA_MIRROR, or else the publisher's.
  std::string mirror;
  bool force = false;  ///< Download every file, even if this machine has the set.
};

struct FetchResult {
  std::filesystem::path folder;  ///< Holds the set's files.
  std::uint64_t downloaded_bytes = 0;
};

/// Downloads what this machine lacks of a named set, such as "cifar10", into $CDA_DATA or else the user's
/// cache. Each file is verified, and appears whole or not at all. Throws IoError if a download fails.
FetchResult fetch(const std::string& name, const FetchOptions& options = {}, const Context& context = {});

}  // namespace cda
