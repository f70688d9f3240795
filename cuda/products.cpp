#include "products.h"

#include <cstdint>

namespace cda::gpu {
namespace {

/// A layout describes a matrix as it is stored, before any transposing.
Owned<cublasLtMatrixLayout_t> layout_of(const Product::Side& side, cudaDataType type, std::size_t rows,
                                        std::size_t cols) {
  if (side.is_transposed) std::swap(rows, cols);
  return owned(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type, rows, cols, side.leading);
}

/// It is never destroyed, as that would wait for the whole device and spoil another thread's recording.
cublasLtHandle_t library() {
  static cublasLtHandle_t handle = [] {
    cublasLtHandle_t made = nullptr;
    check(cublasLtCreate(&made), "setting up");
    return made;
  }();
  return handle;
}

}  // namespace

Products::Products(std::shared_ptr<void> workspace) : handle_(library()), workspace_(std::move(workspace)) {}

void Products::multiply(const Product& product, cudaStream_t stream) {
  const auto& [precision, m, n, k, a, b, c, c_leading, keep] = product;
  const Shape shape{precision, m, n, k, a.leading, a.is_transposed, b.leading, b.is_transposed, c_leading};
  if (!plans_.contains(shape)) plans_.emplace(shape, plan_for(product));
  const Plan& plan = plans_.at(shape);
  const float one = 1;
  check(cublasLtMatmul(handle_, plan.operation.get(), &one, a.data, plan.a.get(), b.data, plan.b.get(), &keep,
                       c, plan.c.get(), c, plan.c.get(), &plan.algorithm, workspace_.get(), workspace_bytes,
                       stream),
        "a product");
}

Products::Plan Products::plan_for(const Product& product) const {
  const cudaDataType type = product.precision == Precision::bf16 ? CUDA_R_16BF : CUDA_R_32F;
  const cublasComputeType_t compute =
      product.precision == Precision::tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
  Plan plan{owned(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, compute, CUDA_R_32F),
            layout_of(product.a, type, product.m, product.k),
            layout_of(product.b, type, product.k, product.n),
            layout_of({product.c, product.c_leading, false}, CUDA_R_32F, product.m, product.n)};
  const auto transpose = [&](cublasLtMatmulDescAttributes_t attribute, const Product::Side& side) {
    const std::int32_t operation = side.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    check(cublasLtMatmulDescSetAttribute(plan.operation.get(), attribute, &operation, sizeof operation),
          "planning");
  };
  transpose(CUBLASLT_MATMUL_DESC_TRANSA, product.a);
  transpose(CUBLASLT_MATMUL_DESC_TRANSB, product.b);

  const auto preference = owned(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
  const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
    check(cublasLtMatmulPreferenceSetAttribute(preference.get(), attribute, &value, sizeof value),
          "planning");
  };
  prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, std::uint64_t{workspace_bytes});
  // Unless told, it takes every matrix to start at a multiple of 256 bytes.
  for (const auto matrix :
       {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES}) {
    prefer(matrix, std::uint32_t{alignment});
  }
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  check(cublasLtMatmulAlgoGetHeuristic(handle_, plan.operation.get(), plan.a.get(), plan.b.get(),
                                       plan.c.get(), plan.c.get(), preference.get(), 1, &best, &found),
        "planning");
  check(found > 0 ? best.state : CUBLAS_STATUS_NOT_SUPPORTED, "planning");
  plan.algorithm = best.algo;
  return plan;
}

}  // namespace cda::gpu
