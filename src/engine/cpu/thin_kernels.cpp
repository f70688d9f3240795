#include "engine/cpu/thin_kernels.h"

#include <array>
#include <bit>
#include <utility>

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
constexpr std::size_t line_words = 16;
// So many rows, and so many words of each, stay in the first cache together.
constexpr std::size_t band = 12;
constexpr std::size_t run = 384;

/// A word of 32 bits is one float32, or a pair of bf16 whose two products go into one sum.
enum class Word { single, pair };

// Left to itself, GCC reorders an unrolled block until its sums spill. And Highway 1.0 lacks products of
// pairs.
template <Word word>
HWY_INLINE void accumulate(Vector a, Vector b, Vector& sum) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  if constexpr (word == Word::pair) {
    asm volatile("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  } else {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
  }
#else
  sum = MulAdd(a, b, sum);
#endif
}

/// GCC would else load the vector again for each of its uses.
HWY_INLINE Vector in_register(Vector vector) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm volatile("" : "+v"(vector.raw));
#endif
  return vector;
}

/// Rows of floats, or of pairs of bf16.
struct Words {
  const float* data;
  std::size_t row_step;

  Words from(std::size_t row, std::size_t col) const { return {data + row * row_step + col, row_step}; }
};

/// Calls body(size, first) on blocks that cover `count`, of `most` and then of fewer. The size is a constant.
template <std::size_t most, class Body>
HWY_INLINE void in_blocks(std::size_t count, const Body& body, std::size_t first = 0) {
  for (; first + most <= count; first += most) body(std::integral_constant<std::size_t, most>(), first);
  if constexpr (most > 1) in_blocks<most / 2>(count, body, first);
}

/// partial[i][j] += a_i ⊙ b_j over `n` words, while `ahead` is fetched from memory.
template <Word word, std::size_t rows, std::size_t cols>
HWY_NOINLINE void dot_block(Words a, Words b, std::size_t n, const float* ahead, float* partial) {
  Vector sums[rows * cols];
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * cols; ++s) sums[s] = Load(d, partial + s * lanes);
  for (std::size_t line = 0; line < n; line += line_words) {
    __builtin_prefetch(ahead + line, 0, 2);
#pragma GCC unroll 4
    for (std::size_t part = 0; part < line_words; part += lanes) {
      const std::size_t k = line + part;
      Vector right[cols];
      for (std::size_t j = 0; j < cols; ++j) right[j] = in_register(Load(d, b.data + j * b.row_step + k));
#pragma GCC unroll 8
      for (std::size_t i = 0; i < rows; ++i) {
        const Vector left = in_register(Load(d, a.data + i * a.row_step + k));
        for (std::size_t j = 0; j < cols; ++j) accumulate<word>(left, right[j], sums[i * cols + j]);
      }
    }
  }
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * cols; ++s) Store(sums[s], d, partial + s * lanes);
}

// A run of a band of b stays in the first cache while all of a passes, and each block fetches a row of the
// next.
template <Word word>
void dot_words(const View& a, const View& b, float* out, std::size_t out_stride) {
  constexpr std::size_t values = word == Word::pair ? 2 : 1;
  const Words left{static_cast<const float*>(a.data), a.row_step / values};
  const Words right{static_cast<const float*>(b.data), b.row_step / values};
  const std::size_t length = divide_up(a.cols, values);
  for (std::size_t top = 0; top < b.rows; top += band) {
    const std::size_t height = std::min(band, b.rows - top);
    HWY_ALIGN float partials[thin * band * lanes];
    std::fill_n(partials, a.rows * height * lanes, 0.0F);
    const auto in_both = [&](const auto& body) HWY_ATTR {
      in_blocks<dot_height>(a.rows, [&](auto rows, std::size_t i) HWY_ATTR {
        in_blocks<dot_width>(height, [&](auto cols, std::size_t j) HWY_ATTR {
          body(rows, cols, i, top + j, partials + (i * height + j * rows) * lanes);
        });
      });
    };
    for (std::size_t k = 0; k < length; k += run) {
      const bool is_last = k + run >= length;
      std::size_t coming = is_last ? top + band : top;
      const std::size_t end = std::min(coming + band, b.rows) - 1;
      in_both([&](auto rows, auto cols, std::size_t i, std::size_t j, float* partial) HWY_ATTR {
        dot_block<word, rows, cols>(left.from(i, k), right.from(j, k), std::min(run, length - k),
                                    right.from(std::min(coming++, end), is_last ? 0 : k + run).data, partial);
      });
    }
    in_both([&](auto rows, auto cols, std::size_t i, std::size_t j, const float* partial) HWY_ATTR {
      for (std::size_t s = 0; s < rows * cols; ++s)
        out[(i + s / cols) * out_stride + j + s % cols] =
            GetLane(SumOfLanes(d, Load(d, partial + s * lanes)));
    });
  }
}

/// out_i (+)= Σ_k a_ik b_k over `depth` words. `a` lies k by k, so that the loop moves only two pointers.
template <Word word, std::size_t rows, std::size_t vectors>
HWY_NOINLINE void combine_block(const float* a, Words b, std::size_t depth, bool adds, float* out,
                                std::size_t out_stride) {
  Vector sums[rows * vectors];
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * vectors; ++s) sums[s] = Zero(d);
#pragma GCC unroll 4
  for (const float* end = a + depth * rows; a != end; a += rows, b.data += b.row_step) {
    Vector right[vectors];
    for (std::size_t j = 0; j < vectors; ++j) right[j] = in_register(Load(d, b.data + j * lanes));
#pragma GCC unroll 8
    for (std::size_t i = 0; i < rows; ++i) {
      const Vector left = Set(d, a[i]);
      for (std::size_t j = 0; j < vectors; ++j) accumulate<word>(left, right[j], sums[i * vectors + j]);
    }
  }
#pragma GCC unroll 32
  for (std::size_t s = 0; s < rows * vectors; ++s) {
    float* place = out + s / vectors * out_stride + s % vectors * lanes;
    Store(adds ? Add(sums[s], Load(d, place)) : sums[s], d, place);
  }
}

/// Asks for the first `words` of some rows.
template <std::size_t words>
HWY_INLINE void fetch(Words rows, std::size_t count) {
  for (; count > 0; --count, rows.data += rows.row_step) {
    for (std::size_t j = 0; j < words; j += line_words) __builtin_prefetch(rows.data + j, 0, 2);
  }
}

/// Columns k and k + 1 of a row of bf16, where a missing last one is 0.
float pair_at(const View& a, std::size_t row, std::size_t k) {
  const Bf16* first = static_cast<const Bf16*>(a.data) + row * a.row_step + k * a.col_step;
  return std::bit_cast<float>(std::array{*first, k + 1 < a.cols ? first[a.col_step] : Bf16{}});
}

/// Pairs rows k and k + 1 of a strip of bf16 in words.
template <std::size_t vectors>
HWY_INLINE void pair_rows(const View& b, std::size_t first_col, float* strip) {
  constexpr RebindToUnsigned<decltype(d)> u;
  for (std::size_t k = 0; k < b.rows; k += 2) {
    const Bf16* first = static_cast<const Bf16*>(b.data) + k * b.row_step + first_col;
    const Bf16* second = k + 1 < b.rows ? first + b.row_step : first;  // Any values will do beside a 0.
    for (std::size_t v = 0; v < vectors; ++v) {
      const auto low = PromoteTo(u, Load(Rebind<Bf16, decltype(d)>(), first + v * lanes));
      const auto high = PromoteTo(u, Load(Rebind<Bf16, decltype(d)>(), second + v * lanes));
      Store(BitCast(d, Or(low, ShiftLeft<16>(high))), d, strip + (k / 2 * vectors + v) * lanes);
    }
  }
}

// A strip of b stays in the first cache while all of a passes, and each block fetches a part of the next
// strip.
template <Word word>
void combine_words(const View& a, const View& b, bool adds, float* out, std::size_t out_stride) {
  constexpr std::size_t values = word == Word::pair ? 2 : 1;
  const std::size_t depth = divide_up(a.cols, values);
  float left[thin * 2 * thin];
  in_blocks<strip_height>(a.rows, [&](auto rows, std::size_t first) HWY_ATTR {
    for (std::size_t s = 0; s < rows * depth; ++s) {
      const std::size_t i = first + s % rows;
      left[first * depth + s] = word == Word::pair ? pair_at(a, i, s / rows * 2)
                                                   : a.floats()[i * a.row_step + s / rows * a.col_step];
    }
  });
  const Words right{static_cast<const float*>(b.data), b.row_step / values};
  const std::size_t share = divide_up(a.cols, divide_up(a.rows, strip_height));
  in_blocks<strip_width>(divide_up(b.cols, lanes), [&](auto vectors, std::size_t j) HWY_ATTR {
    constexpr std::size_t width = vectors * lanes;
    HWY_ALIGN float paired[word == Word::pair ? thin * width : 1];
    if constexpr (word == Word::pair) pair_rows<vectors>(b, j * lanes, paired);
    const Words strip = word == Word::pair ? Words{paired, width} : right.from(0, j * lanes);
    std::size_t fetched = 0;
    in_blocks<strip_height>(a.rows, [&](auto rows, std::size_t i) HWY_ATTR {
      float* place = out + i * out_stride + j * lanes;
      const std::size_t from = std::exchange(fetched, std::min(fetched + share, a.cols));
      fetch<width / values>(right.from(from, (j * lanes + width) / values), fetched - from);
      fetch<width>({place + width, out_stride}, rows);
      combine_block<word, rows, vectors>(left + i * depth, strip, depth, adds, place, out_stride);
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
    if (a.is_bf16) return combine_words<Word::pair>(a, b, adds, out, out_stride);
  }
  combine_words<Word::single>(a, b, adds, out, out_stride);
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
