#pragma once

// Linux grants more memory than it has, and kills the process that uses it. So ask before a large allocation.
// Sizes are doubles, which no product of counts overflows.

#include <string_view>

namespace cda {

/// How many more bytes this process can have, within the machine's memory, its container's, and `ulimit`.
double available_memory();

/// Throws InputError, which says that `what` needs them and ends in `advice`, unless `bytes` are available.
void require_memory(double bytes, std::string_view what, std::string_view advice);

}  // namespace cda
