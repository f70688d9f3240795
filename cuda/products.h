#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "calls.h"
#include "engine/cuda/gpu.h"

namespace cda::gpu {

/// Matrix products by cuBLASLt. It chooses an algorithm at a shape's first use, and keeps it.
class Products {
 public:
  /// What NVIDIA advises for Hopper, which needs the most.
  static constexpr std::size_t workspace_bytes = 32 << 20;

  /// The workspace must be aligned to 256 bytes, as CUDA's allocations are.
  explicit Products(std::shared_ptr<void> workspace);

  /// It allocates nothing on the device and doesn't wait, so a stream capture may hold it.
  void multiply(const Product& product, cudaStream_t stream);

 private:
  struct Plan {
    Owned<cublasLtMatmulDesc_t> operation;
    Owned<cublasLtMatrixLayout_t> a;
    Owned<cublasLtMatrixLayout_t> b;
    Owned<cublasLtMatrixLayout_t> c;
    cublasLtMatmulAlgo_t algorithm;
  };
  using Shape = std::tuple<Precision, std::size_t, std::size_t, std::size_t, std::size_t, bool, std::size_t,
                           bool, std::size_t>;

  Plan plan_for(const Product& product) const;

  cublasLtHandle_t handle_;
  std::shared_ptr<void> workspace_;
  std::map<Shape, Plan> plans_;
};

}  // namespace cda::gpu
