#pragma once

// A GPU made of host memory and plain loops. It is strict where CUDA is: about alignment, bounds, what a
// recording may hold, and which memory is whose.

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <new>
#include <optional>
#include <stdexcept>
#include <vector>

#include "engine/cuda/faults.h"
#include "engine/cuda/gpu.h"

namespace cda::test {

struct GpuCalls {
  std::size_t recordings = 0;
  std::size_t replays = 0;
  std::size_t downloads = 0;
  std::size_t uploaded_bytes = 0;
};

class HostGpu final : public gpu::Gpu {
 public:
  explicit HostGpu(std::size_t memory = 1 << 30, GpuCalls* calls = nullptr)
      : free_(memory), calls_(calls != nullptr ? *calls : own_calls_) {}

  std::string name() const override { return "stand-in"; }
  bool has_short_formats() const override { return true; }
  std::size_t free_bytes() const override { return free_; }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    require(!recording_, "an allocation while recording");
    if (bytes > free_) throw gpu::lack_of_memory(bytes, free_);
    constexpr std::align_val_t aligned{256};
    char* start = static_cast<char*>(std::memset(::operator new(bytes, aligned), 0, bytes));
    free_ -= bytes;
    ends_[start] = start + bytes;
    return {start, [this, bytes](char* unused) {
              free_ += bytes;
              ends_.erase(unused);
              ::operator delete(unused, aligned);
            }};
  }

  void upload(const void* host, void* device, std::size_t bytes) override {
    require(!recording_ && holds(device, bytes) && !holds(host, 1), "a bad upload");
    std::memcpy(device, host, bytes);
    calls_.uploaded_bytes += bytes;
  }

  void download(const void* device, void* host, std::size_t bytes) override {
    require(!recording_ && holds(device, bytes) && !holds(host, 1), "a bad download");
    std::memcpy(host, device, bytes);
    ++calls_.downloads;
  }

  void launch(const gpu::Kernel& kernel, std::size_t rows, std::size_t cols) override {
    require(rows > 0 && cols > 0, "an empty launch");
    queue([=] { std::visit([=](const auto& one) { run_kernel(one, rows, cols); }, kernel); });
  }

  void multiply(const gpu::Product& p) override {
    const std::size_t size = p.precision == Precision::bf16 ? sizeof(Bf16) : sizeof(float);
    require(is_matrix(p.a, p.m, p.k, size) && is_matrix(p.b, p.k, p.n, size) &&
                is_matrix({p.c, p.c_leading, false}, p.m, p.n, sizeof(float)),
            "a bad matrix");
    queue([p] { run_product(p); });
  }

  std::function<void()> record(const std::function<void()>& work) override {
    recording_.emplace();
    work();
    ++calls_.recordings;
    return [this, all = *std::exchange(recording_, std::nullopt)] {
      ++calls_.replays;
      for (const auto& one : all) one();
    };
  }

 private:
  static void require(bool holds, const char* fault) {
    if (!holds) throw std::logic_error(fault);
  }

  bool holds(const void* start, std::size_t bytes) const {
    const auto* first = static_cast<const char*>(start);
    const auto after = ends_.upper_bound(first);
    return after != ends_.begin() && first + bytes <= std::prev(after)->second;
  }

  bool is_matrix(const gpu::Product::Side& side, std::size_t rows, std::size_t cols, std::size_t size) const {
    if (side.is_transposed) std::swap(rows, cols);
    return rows > 0 && cols > 0 && side.leading >= rows && side.leading * size % gpu::alignment == 0 &&
           std::bit_cast<std::uintptr_t>(side.data) % gpu::alignment == 0 &&
           holds(side.data, ((cols - 1) * side.leading + rows) * size);
  }

  void queue(const std::function<void()>& work) { recording_ ? recording_->push_back(work) : work(); }

  /// It goes backwards, which shows up a kernel that counts on an order.
  template <class K>
  static void run_kernel(const K& kernel, std::size_t rows, std::size_t cols) {
    for (std::size_t j = cols; j-- > 0;) {
      gpu::Sums sums{0, 0};
      for (std::size_t i = rows; i-- > 0;) {
        if constexpr (gpu::WorksByColumns<K>) {
          const gpu::Sums term = kernel.term(i, j);
          sums = {sums.first + term.first, sums.second + term.second};
        } else {
          kernel.cell(i, j);
        }
      }
      if constexpr (gpu::WorksByColumns<K>) kernel.finish(j, sums);
    }
  }

  /// Entry (i, j) of op(side), as the product reads it. TF32 drops the last 13 bits.
  static float entry(Precision precision, const gpu::Product::Side& side, std::size_t i, std::size_t j) {
    const std::size_t at = side.is_transposed ? j + i * side.leading : i + j * side.leading;
    if (precision == Precision::bf16)
      return std::bit_cast<float>(std::uint32_t{static_cast<const Bf16*>(side.data)[at]} << 16);
    const float value = static_cast<const float*>(side.data)[at];
    return precision == Precision::tf32 ? std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & ~0x1fffU)
                                        : value;
  }

  static void run_product(const gpu::Product& p) {
    std::vector<float> a(p.m * p.k);
    for (std::size_t at = 0; at < a.size(); ++at) a[at] = entry(p.precision, p.a, at % p.m, at / p.m);
    for (std::size_t j = 0; j < p.n; ++j) {
      float* c = p.c + j * p.c_leading;
      for (std::size_t i = 0; i < p.m; ++i) c[i] = p.keep == 0 ? 0 : p.keep * c[i];
      for (std::size_t k = 0; k < p.k; ++k) {
        const float b = entry(p.precision, p.b, k, j);
        const float* column = &a[k * p.m];
        for (std::size_t i = 0; i < p.m; ++i) c[i] += column[i] * b;
      }
    }
  }

  std::size_t free_;
  GpuCalls own_calls_;
  GpuCalls& calls_;
  std::map<const char*, const char*> ends_;
  std::optional<std::vector<std::function<void()>>> recording_;
};

}  // namespace cda::test
