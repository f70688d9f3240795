#include "engine/cpu/thin_kernels.h"

#include <array>
#include <bit>

#include "core/chunks.h"
#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/cpu/thin_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway compiles the rest of this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cda::cpu::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

constexpr ScalableTag<float> d;
constexpr std::size_t lanes = MaxLanes(d);
using Vector = Vec<decltype(d)>;

// A block of sums fills the registers: 32 with AVX-512 and on Arm, else 16.
constexpr bool has_32_registers = lanes == 16 || HWY_ARCH_ARM;
constexpr std::size_t dot_height = has_32_registers ? 5 : 4;
constexpr std::size_t dot_width = has_32_registers ? 4 : 3;
constexpr std::size_t strip_height = 4;
constexpr std::size_t strip_width = has_32_registers ? 6 : 3;
constexpr std::size_t run =
    768;  // The words of each of `dot_width` rows that stay in the first cache together.

/// A word of 32 bits is one float32, or a pair of bf16 whose two products go into one sum.
enum class Word { single, pair };

template <Word word>
HWY_INLINE void accumulate(Vector a, Vector b, Vector& sum) {
#if HWY_TARGET == HWY_AVX3
  if constexpr (word == Word::pair) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));  // Highway 1.0 lacks it.
    return;
  }
#endif
  sum = MulAdd(a, b, sum);
}

/// GCC would else load the vector again for each of its uses.
HWY_INLINE Vector in_register(Vector vector) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

/// An operand counted in words.
/// Rows of floats, or of pairs of bf16.
struct Words {
  const float* data;
  std::size_t row_step;
  std::size_t col_step = 1;

  Words from(std::size_t row, std::size_t col) const {
    return {data + row * row_step + col * col_step, row_step, col_step};
  }
};

/// Calls body(size, first) on blocks that cover `count`, of `most` and then of fewer. The size is a constant.
template <std::size_t most, class Body>
HWY_INLINE void in_blocks(std::size_t count, const Body& body, std::size_t first = 0) {
  for (; first + most <= count; first += most) body(std::integral_constant<std::size_t, most>(), first);
  if constexpr (most > 1) in_blocks<most / 2>(count, body, first);
}

/// partial[i][j] += a_i ⊙ b_j over `n` words, while `ahead` is fetched from memory.
template <Word word, std::size_t rows, std::size_t cols>
HWY_NOINLINE void dot_block(const Words& a, const Words& b, std::size_t n, const float* ahead,
                            float* partial) {
  Vector sums[rows * cols];
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * cols; ++s) sums[s] = Load(d, partial + s * lanes);
  for (std::size_t k = 0; k < n; k += lanes) {
    __builtin_prefetch(ahead + k, 0, 2);
    Vector right[cols];
    for (std::size_t j = 0; j < cols; ++j) right[j] = in_register(Load(d, b.data + j * b.row_step + k));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows; ++i) {
      const Vector left = in_register(Load(d, a.data + i * a.row_step + k));
      for (std::size_t j = 0; j < cols; ++j) accumulate<word>(left, right[j], sums[i * cols + j]);
    }
  }
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * cols; ++s) Store(sums[s], d, partial + s * lanes);
}

template <Word word>
void dot_words(const View& a, const View& b, float* out, std::size_t out_stride) {
  constexpr std::size_t values = word == Word::pair ? 2 : 1;
  const Words left{static_cast<const float*>(a.data), a.row_step / values};
  const Words right{static_cast<const float*>(b.data), b.row_step / values};
  const std::size_t length = divide_up(a.cols, values);
  in_blocks<dot_width>(b.rows, [&](auto cols, std::size_t j) HWY_ATTR {
    HWY_ALIGN float partial[thin * cols * lanes];
    std::fill_n(partial, a.rows * cols * lanes, 0.0F);
    for (std::size_t k = 0; k < length; k += run) {
      in_blocks<dot_height>(a.rows, [&](auto rows, std::size_t i) HWY_ATTR {
        const std::size_t coming = std::min(j + cols + i / dot_height % cols, b.rows - 1);
        dot_block<word, rows, cols>(left.from(i, k), right.from(j, k), std::min(run, length - k),
                                    right.from(coming, k).data, partial + i * cols * lanes);
      });
    }
    for (std::size_t s = 0; s < a.rows * cols; ++s)
      out[s / cols * out_stride + j + s % cols] = GetLane(SumOfLanes(d, Load(d, partial + s * lanes)));
  });
}

/// out_i (+)= Σ_k a_ik b_k over `depth` words, while the same rows of `ahead` are fetched.
template <Word word, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void combine_block(const Words& a, const Words& b, std::size_t depth, const Words& ahead,
                                bool adds, float* out, std::size_t out_stride) {
  Vector sums[rows * vectors];
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * vectors; ++s) {
    sums[s] = Zero(d);
    __builtin_prefetch(out + s / vectors * out_stride + (vectors + s % vectors) * lanes, 1, 2);
  }
  for (std::size_t k = 0; k < depth; ++k) {
    __builtin_prefetch(ahead.from(k, 0).data);
    Vector right[vectors];
    for (std::size_t j = 0; j < vectors; ++j)
      right[j] = in_register(Load(d, b.data + k * b.row_step + j * lanes));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows; ++i) {
      const Vector left = Set(d, *a.from(i, k).data);
      for (std::size_t j = 0; j < vectors; ++j) accumulate<word>(left, right[j], sums[i * vectors + j]);
    }
  }
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * vectors; ++s) {
    float* place = out + s / vectors * out_stride + s % vectors * lanes;
    Store(adds ? Add(sums[s], Load(d, place)) : sums[s], d, place);
  }
}

// A strip of b stays in the first cache while all of a passes, and each block fetches a part of the next
// strip.
void combine_singles(const View& a, const View& b, bool adds, float* out, std::size_t out_stride) {
  const Words left{static_cast<const float*>(a.data), a.row_step, a.col_step};
  const Words right{static_cast<const float*>(b.data), b.row_step};
  in_blocks<strip_width>(divide_up(b.cols, lanes), [&](auto vectors, std::size_t j) HWY_ATTR {
    in_blocks<strip_height>(a.rows, [&](auto rows, std::size_t i) HWY_ATTR {
      const Words ahead = right.from(0, (j + vectors + i / strip_height % vectors) * lanes);
      combine_block<Word::single, rows, vectors>(left.from(i, 0), right.from(0, j * lanes), a.cols, ahead,
                                                 adds, out + i * out_stride + j * lanes, out_stride);
    });
  });
}

// The same, once columns k and k + 1 of a, and rows k and k + 1 of each strip of b, are paired in words.
[[maybe_unused]] void combine_pairs(const View& a, const View& b, bool adds, float* out,
                                    std::size_t out_stride) {
  const std::size_t depth = (a.cols + 1) / 2;
  const auto* left = static_cast<const Bf16*>(a.data);
  const auto* right = static_cast<const Bf16*>(b.data);
  float paired[thin * thin];
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = 0; k < a.cols; k += 2) {
      const Bf16* first = left + i * a.row_step + k * a.col_step;
      paired[i * depth + k / 2] =
          std::bit_cast<float>(std::array{*first, k + 1 < a.cols ? first[a.col_step] : Bf16{}});
    }
  }
  in_blocks<strip_width>(divide_up(b.cols, lanes), [&](auto vectors, std::size_t j) HWY_ATTR {
    constexpr RebindToUnsigned<decltype(d)> u;
    HWY_ALIGN float strip[thin * vectors * lanes];
    for (std::size_t k = 0; k < a.cols; k += 2) {
      const Bf16* first = right + k * b.row_step + j * lanes;
      const Bf16* second = k + 1 < a.cols ? first + b.row_step : first;  // Any values will do beside a 0.
      for (std::size_t v = 0; v < vectors; ++v) {
        const auto low = PromoteTo(u, Load(Rebind<Bf16, decltype(d)>(), first + v * lanes));
        const auto high = PromoteTo(u, Load(Rebind<Bf16, decltype(d)>(), second + v * lanes));
        Store(BitCast(d, Or(low, ShiftLeft<16>(high))), d, strip + (k / 2 * vectors + v) * lanes);
      }
    }
    in_blocks<strip_height>(a.rows, [&](auto rows, std::size_t i) HWY_ATTR {
      const std::size_t part = i / strip_height % vectors;
      const Bf16* coming = right + part % 2 * b.row_step + (j + vectors + part / 2 * 2) * lanes;
      combine_block<Word::pair, rows, vectors>({paired + i * depth, depth}, {strip, vectors * lanes}, depth,
                                               {reinterpret_cast<const float*>(coming), b.row_step}, adds,
                                               out + i * out_stride + j * lanes, out_stride);
    });
  });
}

// Only AVX-512 has products of pairs, and only there are panels rounded.
void dot_rows(const View& a, const View& b, float* out, std::size_t out_stride) {
  if constexpr (HWY_TARGET == HWY_AVX3) {
    if (a.is_bf16) return dot_words<Word::pair>(a, b, out, out_stride);
  }
  dot_words<Word::single>(a, b, out, out_stride);
}

void combine_rows(const View& a, const View& b, bool adds, float* out, std::size_t out_stride) {
  if constexpr (HWY_TARGET == HWY_AVX3) {
    if (a.is_bf16) return combine_pairs(a, b, adds, out, out_stride);
  }
  combine_singles(a, b, adds, out, out_stride);
}

}  // namespace

ThinKernels make_thin_kernels() {
  return {dot_rows, combine_rows};
}

}  // namespace cda::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const cda::cpu::ThinKernels& cda::cpu::thin_kernels() {
  static const ThinKernels chosen = CDA_FOR_THIS_PROCESSOR(make_thin_kernels)();
  return chosen;
}
#endif
