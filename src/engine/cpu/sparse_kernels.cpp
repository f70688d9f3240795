#include "engine/cpu/sparse_kernels.h"

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/sparse_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway compiles the rest of this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cda::cpu::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

constexpr ScalableTag<float> d;
constexpr RebindToUnsigned<decltype(d)> u;
constexpr std::size_t lanes = MaxLanes(d);
using Vector = Vec<decltype(d)>;

HWY_INLINE Vector widened(const float* values) {
  return Load(d, values);
}

HWY_INLINE Vector widened(const Bf16* values) {
  return BitCast(d, ShiftLeft<16>(PromoteTo(u, Load(Rebind<Bf16, decltype(d)>(), values))));
}

std::size_t list_non_zeros(const float* values, std::size_t n, std::uint32_t* indices, float* non_zeros) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < n; i += lanes) {
    const Vector value = Load(d, values + i);
    const auto is_listed = Not(Eq(value, Zero(d)));  // A NaN is kept, so that it reaches the loss.
    StoreU(Compress(value, is_listed), d, non_zeros + count);
    StoreU(Compress(Add(Iota(u, 0), Set(u, static_cast<std::uint32_t>(i))), RebindMask(u, is_listed)), u,
           indices + count);
    count += CountTrue(d, is_listed);
  }
  return count;
}

/// Works on strips of `width` vectors, whose sums stay in registers, then on narrower ones for the rest.
template <std::size_t width, class T>
HWY_INLINE void add_strips(SparseVector weights, const T* rows, std::size_t stride, std::size_t vectors,
                           float* out) {
  for (; vectors >= width; vectors -= width, rows += width * lanes, out += width * lanes) {
    Vector sums[width];
    for (std::size_t j = 0; j < width; ++j) sums[j] = Load(d, out + j * lanes);
    for (std::size_t k = 0; k < weights.size; ++k) {
      const T* row = rows + weights.indices[k] * stride;
      const Vector weight = Set(d, weights.values[k]);
      for (std::size_t j = 0; j < width; ++j) sums[j] = MulAdd(weight, widened(row + j * lanes), sums[j]);
    }
    for (std::size_t j = 0; j < width; ++j) Store(sums[j], d, out + j * lanes);
  }
  if constexpr (width > 1) add_strips<width / 2>(weights, rows, stride, vectors, out);
}

/// Takes `width` rows at a time, which share each load of the vector and hide each other's latency.
template <std::size_t width, class T>
HWY_INLINE void dot_together(const float* vector, std::span<const std::uint32_t> indices, const T* rows,
                             std::size_t stride, std::size_t n, float* out) {
  for (; indices.size() >= width; indices = indices.subspan(width), out += width) {
    Vector sums[width];
    for (Vector& sum : sums) sum = Zero(d);
    for (std::size_t i = 0; i < n; i += lanes) {
      const Vector value = Load(d, vector + i);
      for (std::size_t k = 0; k < width; ++k)
        sums[k] = MulAdd(value, widened(rows + indices[k] * stride + i), sums[k]);
    }
    for (std::size_t k = 0; k < width; ++k) out[k] = GetLane(SumOfLanes(d, sums[k]));
  }
  if constexpr (width > 1) dot_together<width / 2>(vector, indices, rows, stride, n, out);
}

void add_rows(SparseVector weights, const Operand& rows, float* out) {
  const std::size_t vectors = (rows.cols + lanes - 1) / lanes;
  if (rows.is_bf16) {
    add_strips<8>(weights, static_cast<const Bf16*>(rows.data), rows.row_step, vectors, out);
  } else {
    add_strips<8>(weights, static_cast<const float*>(rows.data), rows.row_step, vectors, out);
  }
}

void dot_rows(const float* vector, std::span<const std::uint32_t> indices, const Operand& rows, float* out) {
  if (rows.is_bf16) {
    dot_together<4>(vector, indices, static_cast<const Bf16*>(rows.data), rows.row_step, rows.cols, out);
  } else {
    dot_together<4>(vector, indices, static_cast<const float*>(rows.data), rows.row_step, rows.cols, out);
  }
}

}  // namespace

SparseKernels make_sparse_kernels() {
  return {list_non_zeros, add_rows, dot_rows};
}

}  // namespace cda::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const cda::cpu::SparseKernels& cda::cpu::sparse_kernels() {
  static const SparseKernels chosen = CDA_FOR_THIS_PROCESSOR(make_sparse_kernels)();
  return chosen;
}
#endif
