#pragma once

#include <cuda_runtime_api.h>

#include "engine/cuda/kernels.h"

namespace cda::gpu {

cudaError_t launch_on(cudaStream_t stream, const Kernel& kernel, std::size_t rows, std::size_t cols);

}  // namespace cda::gpu
