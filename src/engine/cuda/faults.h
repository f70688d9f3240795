#pragma once

#include <cstddef>
#include <string>

#include "cda/error.h"
#include "core/message.h"

namespace cda::gpu {

/// Versions are CUDA's: 1000 × major + 10 × minor, and 0 for no driver. A driver serves its whole major
/// version.
inline void require_driver(int driver, int runtime) {
  if (driver == 0) throw InputError("no NVIDIA driver is installed.");
  if (driver / 1000 >= runtime / 1000) return;
  throw InputError(message("the NVIDIA driver is too old: it has CUDA ", driver / 1000, ".",
                           driver % 1000 / 10, ", and cda was built for CUDA ", runtime / 1000,
                           ". Update the driver, or build cda with an older toolkit."));
}

inline Error lack_of_memory(std::size_t wanted_bytes, std::size_t free_bytes) {
  return Error(message("the GPU has too little memory: ", wanted_bytes / 1'000'000 + 1,
                       " MB more are needed, and ", free_bytes / 1'000'000,
                       " MB are free. Use fewer units, a smaller batch, or the device cpu."));
}

}  // namespace cda::gpu
