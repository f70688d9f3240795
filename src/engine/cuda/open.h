#pragma once

#include <memory>

#include "core/module.h"
#include "engine/cuda/gpu.h"

namespace cda::gpu {

/// A new queue on the first GPU that CUDA shows. Throws InputError, which says why, if there is none.
inline std::unique_ptr<Gpu> open_gpu() {
  // The symbol's number rises whenever gpu.h or a kernel changes its layout, so that no stale module loads.
  return std::unique_ptr<Gpu>(
      entry_of<decltype(cda_open_gpu_2)>("libcda_cuda.so", "cda_open_gpu_2", "its CUDA engine")());
}

}  // namespace cda::gpu
