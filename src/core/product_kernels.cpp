#include "core/product_kernels.h"

#include <algorithm>
#include <memory>

#include "core/chunks.h"
#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/product_kernels.cpp"
#include <hwy/foreach_target.h>
// Highway compiles the rest of this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cda::HWY_NAMESPACE {
namespace {

using namespace hwy::HWY_NAMESPACE;

constexpr ScalableTag<float> d;
constexpr std::size_t lanes = MaxLanes(d);
using Vector = Vec<decltype(d)>;

// A block of sums fills the registers: 32 with AVX-512 and on Arm, else 16.
constexpr std::size_t height = lanes == 16 || HWY_ARCH_ARM ? 8 : 4;
constexpr std::size_t width = 3 * lanes;
constexpr std::size_t line = 16;  // Floats in a cache line.
constexpr std::size_t slab = 256;
constexpr std::size_t stretch = 64;               // The depth between two turns at fetching.
constexpr std::size_t slab_stride = slab + line;  // At a power of two, rows would evict each other.
constexpr std::size_t packed_floats = slab * width + LongProduct::most_rows * slab_stride;
static_assert(packed_floats + line <= LongProduct::scratch_floats && LongProduct::most_rows % height == 0);

/// Four values from each of the places that lie `step` apart, as many as fill a vector.
template <class Tag>
HWY_INLINE auto load_fours(Tag tag, const float* in, std::size_t step) {
  if constexpr (MaxLanes(Tag()) <= 4) {
    return LoadU(tag, in);
  } else {
#if HWY_TARGET != HWY_SCALAR
    constexpr Half<Tag> half;
    return Combine(tag, load_fours(half, in + MaxLanes(half) / 4 * step, step), load_fours(half, in, step));
#endif
  }
}

/// `lanes` runs of four values become four rows of a vector each.
HWY_INLINE void transpose_fours(const float* in, std::size_t in_step, float* out, std::size_t out_step) {
#if HWY_TARGET == HWY_SCALAR
  for (std::size_t i = 0; i < 4; ++i) out[i * out_step] = in[i];
  static_cast<void>(in_step);
#else
  const auto run = [&](std::size_t i) HWY_ATTR { return load_fours(d, in + i * in_step, 4 * in_step); };
  const auto even_low = InterleaveLower(d, run(0), run(2));
  const auto even_high = InterleaveUpper(d, run(0), run(2));
  const auto odd_low = InterleaveLower(d, run(1), run(3));
  const auto odd_high = InterleaveUpper(d, run(1), run(3));
  Store(InterleaveLower(d, even_low, odd_low), d, out);
  Store(InterleaveUpper(d, even_low, odd_low), d, out + out_step);
  Store(InterleaveLower(d, even_high, odd_high), d, out + 2 * out_step);
  Store(InterleaveUpper(d, even_high, odd_high), d, out + 3 * out_step);
#endif
}

/// Copies rows × cols values, so that rows lie `stride` apart.
void pack(const Strided& in, std::size_t rows, std::size_t cols, float* out, std::size_t stride) {
  const bool is_transposed = in.col_step != 1;
  const std::size_t whole_rows = is_transposed ? rows / 4 * 4 : rows;
  const std::size_t whole_cols = cols / lanes * lanes;
  if (is_transposed) {
    for (std::size_t j = 0; j < whole_cols; j += lanes) {
      for (std::size_t i = 0; i < whole_rows; i += 4)
        transpose_fours(in.from(i, j).data, in.col_step, out + i * stride + j, stride);
    }
  } else {
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < whole_cols; j += lanes)
        Store(LoadU(d, in.data + i * in.row_step + j), d, out + i * stride + j);
    }
  }
  for (std::size_t i = whole_cols == cols ? whole_rows : 0; i < rows; ++i) {
    for (std::size_t j = i < whole_rows ? whole_cols : 0; j < cols; ++j)
      out[i * stride + j] = *in.from(i, j).data;
  }
}

/// Fetches rows × cols values into the second cache over some turns, as a burst would stall the processor.
class Fetcher {
 public:
  Fetcher() = default;
  Fetcher(const Strided& in, std::size_t rows, std::size_t cols, std::size_t turns)
      : run_(in.data),
        run_step_(std::max(in.row_step, in.col_step)),
        run_length_(in.col_step == 1 ? cols : rows),
        runs_left_(in.col_step == 1 ? rows : cols),
        lines_in_a_turn_(runs_left_ * divide_up(run_length_, line) / turns + 1) {}

  HWY_INLINE void take_turn() {
    for (std::size_t n = 0; n < lines_in_a_turn_ && runs_left_ > 0; ++n) {
      __builtin_prefetch(run_ + offset_, 0, 2);
      if ((offset_ += line) < run_length_) continue;
      offset_ = 0;
      if (--runs_left_ > 0) run_ += run_step_;
    }
  }

 private:
  const float* run_ = nullptr;  // A row or a column, whichever lies together.
  std::size_t run_step_ = 0;
  std::size_t run_length_ = 0;
  std::size_t runs_left_ = 0;
  std::size_t lines_in_a_turn_ = 0;
  std::size_t offset_ = 0;
};

struct Ahead {
  Fetcher next_slab;
  Fetcher next_strip;
};

/// out_i (+)= Σ_k a_ik b_k for `height` rows, from a packed slab of a and a packed strip of b.
template <std::size_t vectors>
HWY_NOINLINE void add_block(const float* a, const float* b, std::size_t depth, bool adds, float* out,
                            std::size_t out_stride, Ahead& ahead) {
  Vector sums[height * vectors];
#pragma GCC unroll 32
  for (std::size_t s = 0; s < height * vectors; ++s) {
    sums[s] = Zero(d);
    __builtin_prefetch(out + s / vectors * out_stride + s % vectors * lanes, 1);
  }
  for (std::size_t first = 0; first < depth; first += stretch) {
    ahead.next_slab.take_turn();
    ahead.next_strip.take_turn();
    const std::size_t end = std::min(first + stretch, depth);
#pragma GCC unroll 4
    for (std::size_t k = first; k < end; ++k) {
      Vector right[vectors];
      for (std::size_t j = 0; j < vectors; ++j) right[j] = Load(d, b + k * width + j * lanes);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < height; ++i) {
        const Vector left = Set(d, a[i * slab_stride + k]);
        for (std::size_t j = 0; j < vectors; ++j)
          sums[i * vectors + j] = MulAdd(left, right[j], sums[i * vectors + j]);
      }
    }
  }
#pragma GCC unroll 32
  for (std::size_t s = 0; s < height * vectors; ++s) {
    float* place = out + s / vectors * out_stride + s % vectors * lanes;
    StoreU(adds ? Add(sums[s], LoadU(d, place)) : sums[s], d, place);
  }
}

/// The same for a block of rows × cols, which at an edge of `out` is not whole.
HWY_INLINE void add_any_block(const float* a, const float* b, std::size_t rows, std::size_t depth,
                              std::size_t cols, bool adds, float* out, std::size_t out_stride, Ahead& ahead) {
  const auto add = cols > 2 * lanes ? add_block<3> : cols > lanes ? add_block<2> : add_block<1>;
  if (rows == height && cols % lanes == 0) return add(a, b, depth, adds, out, out_stride, ahead);
  float block[height * width];
  add(a, b, depth, false, block, width, ahead);
  for (std::size_t i = 0; i < rows; ++i, out += out_stride) {
    for (std::size_t j = 0; j < cols; ++j) out[j] = block[i * width + j] + (adds ? out[j] : 0);
  }
}

}  // namespace

// A slab of a stays in the second cache while strips of b pass. The next of each is fetched meanwhile.
void compute_long_product(const LongProduct& product, float* scratch) {
  const auto& [a, b, rows, total_depth, total_cols, adds, out, out_stride] = product;
  void* start = scratch;
  std::size_t room = LongProduct::scratch_floats * sizeof(float);
  auto* strip =
      static_cast<float*>(std::align(line * sizeof(float), packed_floats * sizeof(float), start, room));
  float* left = strip + slab * width;
  const std::size_t strips = divide_up(total_cols, width);
  for (std::size_t k = 0; k < total_depth; k += slab) {
    const std::size_t depth = std::min(slab, total_depth - k);
    const std::size_t next_k = k + slab < total_depth ? k + slab : k;
    const std::size_t next_depth = std::min(slab, total_depth - k - depth);
    pack(a.from(0, k), rows, depth, left, slab_stride);
    const std::size_t turns = divide_up(rows, height) * divide_up(depth, stretch);
    Ahead ahead{{a.from(0, next_k), rows, next_depth, strips * turns}};
    for (std::size_t j = 0; j < total_cols; j += width) {
      const std::size_t cols = std::min(width, total_cols - j);
      pack(b.from(k, j), depth, cols, strip, width);
      ahead.next_strip =
          j + width < total_cols
              ? Fetcher(b.from(k, j + width), depth, std::min(width, total_cols - j - width), turns)
              : Fetcher(b.from(next_k, 0), next_depth, std::min(width, total_cols), turns);
      for (std::size_t i = 0; i < rows; i += height) {
        add_any_block(left + i * slab_stride, strip, std::min(height, rows - i), depth, cols, adds || k > 0,
                      out + i * out_stride + j, out_stride, ahead);
      }
    }
  }
}

}  // namespace cda::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void cda::compute(const LongProduct& product, float* scratch) {
  static const auto chosen = CDA_FOR_THIS_PROCESSOR(compute_long_product);
  chosen(product, scratch);
}
#endif
