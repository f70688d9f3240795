#include "engine/cuda/arrays.h"

#include <algorithm>

#include "core/chunks.h"

namespace cda::gpu {
namespace {

constexpr std::size_t aligned_values = alignment / sizeof(Bf16);

}  // namespace

// A row-major matrix is its own transpose in column-major order, so BLAS is asked for outᵀ = bᵀ aᵀ.
void multiply(Gpu& gpu, Precision precision, const Block& a, const Block& b, const Block& out, float keep) {
  const auto side = [&](const Block& block) -> Product::Side {
    const Cells& cells = block.cells;
    return {precision == Precision::bf16 ? static_cast<const void*>(cells.rounded) : cells.values,
            cells.stride, block.is_transposed};
  };
  gpu.multiply(
      {precision, b.cols, a.rows, a.cols, side(b), side(a), out.cells.values, out.cells.stride, keep});
}

DeviceMatrix::DeviceMatrix(Gpu& gpu, std::size_t rows, std::size_t cols, bool with_bf16)
    : rows_(rows),
      cols_(cols),
      stride_(aligned_values * divide_up(cols, aligned_values)),
      values_(gpu, rows * stride_),
      rounded_(gpu, with_bf16 ? rows * stride_ : 0) {}

DeviceMatrix::DeviceMatrix(Gpu& gpu, const Matrix& matrix) : DeviceMatrix(gpu, matrix.rows(), matrix.cols()) {
  upload(matrix.values());
}

Block DeviceMatrix::block(std::size_t first, std::size_t count) const {
  const std::size_t start = first * stride_;
  return {{values_.data() + start, rounded_.data() != nullptr ? rounded_.data() + start : nullptr, stride_},
          count,
          cols_};
}

void DeviceMatrix::upload(std::span<const float> values, std::size_t first) const {
  if (values.empty()) return;
  std::vector<float> padded(values.size() / cols_ * stride_);
  for (std::size_t i = 0; i < values.size() / cols_; ++i)
    std::copy_n(&values[i * cols_], cols_, &padded[i * stride_]);
  values_.upload(padded, first * stride_);
  if (rounded_.data() == nullptr) return;
  std::vector<Bf16> rounded(padded.size());
  std::ranges::transform(padded, rounded.begin(), scalar::to_bf16);
  rounded_.upload(rounded, first * stride_);
}

void DeviceMatrix::download(std::span<float> values) const {
  if (values.empty()) return;
  std::vector<float> padded(values.size() / cols_ * stride_);
  values_.download(padded);
  for (std::size_t i = 0; i < values.size() / cols_; ++i)
    std::copy_n(&padded[i * stride_], cols_, &values[i * cols_]);
}

Matrix DeviceMatrix::to_matrix() const {
  Matrix matrix(rows_, cols_);
  download(matrix.values());
  return matrix;
}

}  // namespace cda::gpu
