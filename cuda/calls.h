#pragma once

#include <cublasLt.h>
#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

#include "cda/error.h"
#include "core/message.h"

namespace cda::gpu {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaErrorUnsupportedPtxVersion)
    throw InputError(
        "the NVIDIA driver is too old to compile cda's kernels for this GPU. Update the driver.");
  if (status != cudaSuccess)
    throw Error(message("CUDA failed in ", doing, ": ", cudaGetErrorString(status), "."));
}

inline void check(cublasStatus_t status, const char* doing) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw Error(message("cuBLAS failed in ", doing, ": ", cublasLtGetStatusString(status), "."));
}

/// Owns what `create(&handle, arguments...)` makes, until `destroy(handle)`.
template <class Handle, class Status, class... Parameters>
std::shared_ptr<Handle> owned(Status (*create)(Handle**, Parameters...), Status (*destroy)(Handle*),
                              std::type_identity_t<Parameters>... arguments) {
  Handle* handle = nullptr;
  check(create(&handle, arguments...), "setting up");
  return {handle, destroy};
}

template <class Pointer>
using Owned = std::shared_ptr<std::remove_pointer_t<Pointer>>;

}  // namespace cda::gpu
