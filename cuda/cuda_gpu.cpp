#include <algorithm>
#include <array>
#include <cstring>

#include "calls.h"
#include "engine/cuda/faults.h"
#include "launch.h"
#include "products.h"

namespace cda::gpu {
namespace {

constexpr std::size_t pinned_bytes = 8 << 20;

cudaDeviceProp usable_device() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "asking for the driver's version");
  require_driver(driver, CUDART_VERSION);
  cudaDeviceProp device{};
  if (const cudaError_t status = cudaGetDeviceProperties(&device, 0); status != cudaSuccess)
    throw InputError(message("CUDA finds no GPU that it can use: ", cudaGetErrorString(status), "."));
  return device;
}

/// A copy from pinned memory runs while the host goes on. The event says when the buffer is free again.
struct PinnedBuffer {
  std::shared_ptr<void> memory;
  Owned<cudaEvent_t> copied = owned(cudaEventCreateWithFlags, cudaEventDestroy, cudaEventDisableTiming);
};

class CudaGpu final : public Gpu {
 public:
  ~CudaGpu() override { cudaStreamSynchronize(stream_.get()); }

  std::string name() const override { return device_.name; }
  bool has_short_formats() const override { return device_.major >= 8; }

  std::size_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
  }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    void* memory = nullptr;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();  // Or the next launch would report it again.
      throw lack_of_memory(bytes, free_bytes());
    }
    check(status, "allocating");
    std::shared_ptr<void> owner(memory, [stream = stream_](void* unused) {
      cudaStreamSynchronize(stream.get());  // Queued work may still use it.
      cudaFree(unused);
    });
    check(cudaMemsetAsync(memory, 0, bytes, stream_.get()), "clearing memory");
    return owner;
  }

  void upload(const void* host, void* device, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes; done += pinned_bytes) {
      const std::size_t count = std::min(pinned_bytes, bytes - done);
      PinnedBuffer& buffer = buffers_[uploads_++ % buffers_.size()];
      if (!buffer.memory) buffer.memory = owned(cudaMallocHost, cudaFreeHost, pinned_bytes);
      check(cudaEventSynchronize(buffer.copied.get()), "waiting for a copy");  // At once, if never recorded.
      std::memcpy(buffer.memory.get(), static_cast<const char*>(host) + done, count);
      check(cudaMemcpyAsync(static_cast<char*>(device) + done, buffer.memory.get(), count,
                            cudaMemcpyHostToDevice, stream_.get()),
            "copying to the GPU");
      check(cudaEventRecord(buffer.copied.get(), stream_.get()), "copying to the GPU");
    }
  }

  void download(const void* device, void* host, std::size_t bytes) override {
    check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_.get()),
          "copying from the GPU");
    check(cudaStreamSynchronize(stream_.get()), "its queued work");
  }

  void launch(const Kernel& kernel, std::size_t rows, std::size_t cols) override {
    check(launch_on(stream_.get(), kernel, rows, cols), "launching a kernel");
  }

  void multiply(const Product& product) override { products_.multiply(product, stream_.get()); }

  std::function<void()> record(const std::function<void()>& work) override {
    // The relaxed mode lets cuBLAS load a kernel at its first use, and other threads allocate meanwhile.
    check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeRelaxed), "recording a step");
    try {
      work();
    } catch (...) {
      cudaGraph_t spoilt = nullptr;  // Its own failure would hide the cause.
      if (cudaStreamEndCapture(stream_.get(), &spoilt) == cudaSuccess) cudaGraphDestroy(spoilt);
      cudaGetLastError();
      throw;
    }
    const Owned<cudaGraph_t> recorded = owned(
        +[](cudaGraph_t* made, cudaStream_t stream) { return cudaStreamEndCapture(stream, made); },
        cudaGraphDestroy, stream_.get());
    const Owned<cudaGraphExec_t> graph =
        owned(cudaGraphInstantiateWithFlags, cudaGraphExecDestroy, recorded.get(), 0);
    return
        [graph, stream = stream_] { check(cudaGraphLaunch(graph.get(), stream.get()), "replaying a step"); };
  }

 private:
  cudaDeviceProp device_ = usable_device();
  // The default stream can't be captured, nor may it wait for one that is.
  Owned<cudaStream_t> stream_ = owned(cudaStreamCreateWithFlags, cudaStreamDestroy, cudaStreamNonBlocking);
  Products products_{allocate(Products::workspace_bytes)};
  std::array<PinnedBuffer, 8> buffers_;  // Enough for a load of streamed rows and their steps.
  std::size_t uploads_ = 0;
};

}  // namespace
}  // namespace cda::gpu

cda::gpu::Gpu* cda_open_gpu_2() {
  return new cda::gpu::CudaGpu;
}
