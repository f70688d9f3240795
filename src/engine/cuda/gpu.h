#pragma once

// All that the library asks of a GPU. cuda/ answers with CUDA, and tests/stand_in/ on the host.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "engine/cuda/kernels.h"

namespace cda::gpu {

/// Of each matrix in a product, and of each of its columns, in bytes.
constexpr std::size_t alignment = 128;

/// C = op(A) op(B) + keep · C, in column-major order, as BLAS has it. C is m × n, in float32.
struct Product {
  struct Side {
    const void* data;
    std::size_t leading;  ///< Values from one stored column to the next.
    bool is_transposed;
  };

  Precision precision;  ///< A and B hold bf16 if it says so, and else float32.
  std::size_t m;
  std::size_t n;
  std::size_t k;
  Side a;
  Side b;
  float* c;
  std::size_t c_leading;
  float keep;
};

/// A queue of work, which runs in order and while the host goes on. One thread uses it at a time.
/// Every call throws Error if it fails.
class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual std::string name() const = 0;
  /// Whether it multiplies in bf16 and TF32.
  virtual bool has_short_formats() const = 0;
  virtual std::size_t free_bytes() const = 0;

  /// Aligned zeros, which must go before the Gpu does.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// `host` is free for other use on return.
  virtual void upload(const void* host, void* device, std::size_t bytes) = 0;
  /// Waits for all that is queued.
  virtual void download(const void* device, void* host, std::size_t bytes) = 0;

  virtual void launch(const Kernel& kernel, std::size_t rows, std::size_t cols) = 0;
  virtual void multiply(const Product& product) = 0;
  /// Notes what `work` launches and multiplies, which is all that it may do, and runs none of it. Each call
  /// of the result queues the whole.
  virtual std::function<void()> record(const std::function<void()>& work) = 0;
};

}  // namespace cda::gpu

/// A module's entry point. It throws InputError if there is no GPU that it can use.
extern "C" cda::gpu::Gpu* cda_open_gpu_2();
