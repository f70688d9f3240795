#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "cda/context.h"
#include "io/named_sets.h"

namespace cda {

/// How long a download bears with a server.
struct Patience {
  std::chrono::seconds silence{30};
  int retries = 3;
  std::chrono::milliseconds first_pause{500};  ///< Each later one is twice as long.
};

/// The bytes of `file` at `url`, once their size and SHA-256 are found right. Starts again after a fault that
/// may pass, and throws IoError on any other or on the last. `on_progress` gets the count of bytes so far
/// several times a second, also while none arrive, and may throw.
std::string download(const std::string& url, const PublishedFile& file, const Patience& patience,
                     const std::function<void(std::size_t)>& on_progress, const Context& context);

}  // namespace cda
