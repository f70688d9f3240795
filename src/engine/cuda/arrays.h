#pragma once

#include <memory>
#include <span>
#include <vector>

#include "cda/matrix.h"
#include "engine/cuda/gpu.h"

namespace cda::gpu {

/// Values in a GPU's memory, at first 0. An empty array has a null pointer.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Gpu& gpu, std::size_t count)
      : gpu_(&gpu), memory_(count > 0 ? gpu.allocate(count * sizeof(T)) : nullptr) {}
  Array(Gpu& gpu, const std::vector<T>& values) : Array(gpu, values.size()) { upload(values); }

  T* data() const { return static_cast<T*>(memory_.get()); }
  void upload(std::span<const T> values, std::size_t first = 0) const {
    if (!values.empty()) gpu_->upload(values.data(), data() + first, values.size_bytes());
  }
  void download(std::span<T> values) const {
    if (!values.empty()) gpu_->download(data(), values.data(), values.size_bytes());
  }

 private:
  Gpu* gpu_ = nullptr;
  std::shared_ptr<void> memory_;
};

/// Some rows of a matrix, as a factor of a product or its result.
struct Block {
  Cells cells;
  std::size_t rows;  ///< As read, after any transposing.
  std::size_t cols;
  bool is_transposed = false;

  Block transposed() const { return {cells, cols, rows, !is_transposed}; }
};

/// out = a b + keep · out. It leaves the rounded copy of `out` as it was.
void multiply(Gpu& gpu, Precision precision, const Block& a, const Block& b, const Block& out,
              float keep = 0);

/// A row-major matrix in a GPU's memory, with aligned rows.
class DeviceMatrix {
 public:
  DeviceMatrix() = default;
  DeviceMatrix(Gpu& gpu, std::size_t rows, std::size_t cols, bool with_bf16 = false);
  DeviceMatrix(Gpu& gpu, const Matrix& matrix);

  std::size_t rows() const { return rows_; }
  std::size_t cols() const { return cols_; }
  Block block(std::size_t first, std::size_t count) const;
  Block all() const { return block(0, rows_); }
  Cells cells() const { return all().cells; }

  /// Takes whole rows, from `first` on.
  void upload(std::span<const float> values, std::size_t first = 0) const;
  /// Fills `values` with the first rows.
  void download(std::span<float> values) const;
  Matrix to_matrix() const;

 private:
  std::size_t rows_ = 0;
  std::size_t cols_ = 0;
  std::size_t stride_ = 0;
  Array<float> values_;
  Array<Bf16> rounded_;
};

}  // namespace cda::gpu
