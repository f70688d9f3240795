#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "data/named_sets.h"

namespace cda {

/// The bytes of `file` at `url`, once their size and SHA-256 are found right. Throws IoError on any fault,
/// such as a server that is silent for longer than `patience`. `on_progress` gets the count of bytes so far
/// several times a second, also while none arrive, and may throw.
std::string download(const std::string& url, const PublishedFile& file, std::chrono::seconds patience,
                     const std::function<void(std::size_t)>& on_progress);

}  // namespace cda
