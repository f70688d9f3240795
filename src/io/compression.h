#pragma once

#include "io/input_stream.h"

namespace cda {

/// Throws InputError, with the command that unpacks it, if `stream` is compressed by other means than gzip.
void refuse_other_compression(InputStream& stream);

}  // namespace cda
