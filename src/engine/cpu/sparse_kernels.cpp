#include "engine/cpu/sparse_kernels.h"

#include "core/chunks.h"
#include "core/simd.h"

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

/// Two vectors of a row. Of float32 they are neighbours. Of bf16 they are the even and the odd values, which
/// come apart without a shuffle.
struct Pair {
  // Spelt out, since on Arm GCC compiles an implicit constructor without the vector instructions.
  HWY_INLINE Pair(Vector one = Zero(d), Vector other = Zero(d)) : first(one), second(other) {}

  Vector first;
  Vector second;
};
constexpr std::size_t pair = 2 * lanes;

HWY_INLINE Pair load_pair(const float* values) {
  return {LoadU(d, values), LoadU(d, values + lanes)};
}

HWY_INLINE Pair load_pair(const Bf16* values) {
  const auto both = LoadU(u, reinterpret_cast<const std::uint32_t*>(values));
  return {BitCast(d, ShiftLeft<16>(both)), BitCast(d, And(both, Set(u, 0xffff0000)))};
}

/// Floats in the order of a pair of T.
template <class T>
HWY_INLINE Pair load_like(const float* values) {
  if constexpr (std::is_same_v<T, float>) return load_pair(values);
  Pair parted;
  LoadInterleaved2(d, values, parted.first, parted.second);
  return parted;
}

template <class T>
HWY_INLINE void store_like(const Pair& values, float* out) {
  if constexpr (std::is_same_v<T, Bf16>) return StoreInterleaved2(values.first, values.second, d, out);
  Store(values.first, d, out);
  Store(values.second, d, out + lanes);
}

HWY_INLINE void accumulate(const Pair& a, const Pair& b, Pair& sum) {
  sum = {MulAdd(a.first, b.first, sum.first), MulAdd(a.second, b.second, sum.second)};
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

/// Works on strips of `width` pairs, whose sums stay in registers, then on narrower ones for the rest.
template <std::size_t width, class T>
HWY_INLINE void add_strips(SparseVector weights, const T* rows, std::size_t stride, std::size_t pairs,
                           float* out) {
  for (; pairs >= width; pairs -= width, rows += width * pair, out += width * pair) {
    Pair sums[width];
    for (std::size_t j = 0; j < width; ++j) sums[j] = load_like<T>(out + j * pair);
    for (std::size_t k = 0; k < weights.size; ++k) {
      const T* row = rows + weights.indices[k] * stride;
      const Vector weight = Set(d, weights.values[k]);
      for (std::size_t j = 0; j < width; ++j)
        accumulate({weight, weight}, load_pair(row + j * pair), sums[j]);
    }
    for (std::size_t j = 0; j < width; ++j) store_like<T>(sums[j], out + j * pair);
  }
  if constexpr (width > 1) add_strips<width / 2>(weights, rows, stride, pairs, out);
}

/// Takes `width` rows at a time, which share each load of the vector and of the sum.
template <std::size_t width, class T>
HWY_INLINE void dot_and_add(const float* vector, SparseVector weights, const T* rows, std::size_t stride,
                            std::size_t n, float* dots, float* sum) {
  for (; weights.size >= width;
       weights = {weights.indices + width, weights.values + width, weights.size - width}, dots += width) {
    Vector partials[width];
    Vector factors[width];
    const T* starts[width];
    for (std::size_t k = 0; k < width; ++k) {
      partials[k] = Zero(d);
      factors[k] = Set(d, weights.values[k]);
      starts[k] = rows + weights.indices[k] * stride;
    }
    for (std::size_t i = 0; i < n; i += pair) {
      const Pair values = load_like<T>(vector + i);
      Pair total = load_like<T>(sum + i);
      for (std::size_t k = 0; k < width; ++k) {
        const Pair row = load_pair(starts[k] + i);
        partials[k] = MulAdd(values.second, row.second, MulAdd(values.first, row.first, partials[k]));
        accumulate({factors[k], factors[k]}, row, total);
      }
      store_like<T>(total, sum + i);
    }
    for (std::size_t k = 0; k < width; ++k) dots[k] = GetLane(SumOfLanes(d, partials[k]));
  }
  if constexpr (width > 1) dot_and_add<width / 2>(vector, weights, rows, stride, n, dots, sum);
}

void add_rows(SparseVector weights, const View& rows, float* out) {
  const std::size_t pairs = divide_up(rows.cols, pair);
  if (rows.is_bf16) {
    add_strips<4>(weights, static_cast<const Bf16*>(rows.data), rows.row_step, pairs, out);
  } else {
    add_strips<4>(weights, static_cast<const float*>(rows.data), rows.row_step, pairs, out);
  }
}

void dot_and_add_rows(const float* vector, SparseVector weights, const View& rows, float* dots, float* sum) {
  if (rows.is_bf16) {
    dot_and_add<4>(vector, weights, static_cast<const Bf16*>(rows.data), rows.row_step, rows.cols, dots, sum);
  } else {
    dot_and_add<4>(vector, weights, static_cast<const float*>(rows.data), rows.row_step, rows.cols, dots,
                   sum);
  }
}

}  // namespace

SparseKernels make_sparse_kernels() {
  return {list_non_zeros, add_rows, dot_and_add_rows};
}

}  // namespace cda::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const cda::cpu::SparseKernels& cda::cpu::sparse_kernels() {
  static const SparseKernels chosen = CDA_FOR_THIS_PROCESSOR(make_sparse_kernels)();
  return chosen;
}
#endif
