#include "io/compression.h"

#include <fmt/format.h>

#include "cda/error.h"

namespace cda {

void refuse_other_compression(InputStream& stream) {
  const auto refuse = [&](std::string_view program) {
    throw InputError(fmt::format("{} is compressed by {}, and only gzip is read. Unpack it with `{} -dk`.",
                                 stream.name(), program, program));
  };
  const std::string_view start = stream.peek(10);
  if (start.starts_with("BZh") && start.ends_with("1AY&SY")) refuse("bzip2");
  if (start.starts_with("\xFD"
                        "7zXZ"))
    refuse("xz");
  if (start.starts_with("\x28\xB5\x2F\xFD")) refuse("zstd");
}

}  // namespace cda
