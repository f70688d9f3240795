#pragma once

#include "io/input_stream.h"

namespace cda {

enum class LooksLike { table, libsvm, either };

/// Judges by the first lines, without consuming them. Forms of LIBSVM that its reader refuses count too.
/// A line such as "1 12:30" may be either.
LooksLike look_of_lines(InputStream& stream);

}  // namespace cda
