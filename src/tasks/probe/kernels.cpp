#include "tasks/probe/kernels.h"

#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tasks/probe/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cda::probe::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
constexpr std::size_t lanes = hn::MaxLanes(Floats());

/// A tile's sums, `class_tile` × `depth` vectors, stay in registers. AVX-512 and NEON have 32, others 16.
constexpr std::size_t depth = lanes == 16 || HWY_ARCH_ARM_A64 ? row_tile : row_tile / 2;

using Tile = Vector[class_tile][depth];

HWY_INLINE void clear(Tile& sums) {
  for (auto& of_class : sums) {
    for (Vector& sum : of_class) sum = hn::Zero(Floats());
  }
}

/// Asks for one more cache line at each step.
class Fetcher {
 public:
  explicit Fetcher(Upcoming upcoming) : upcoming_(upcoming) {}

  HWY_INLINE void step() {
    if (upcoming_.rows.empty()) return;
    __builtin_prefetch(upcoming_.rows.front() + offset_, 0, 2);
    offset_ += 64 / sizeof(float);
    if (offset_ < upcoming_.length) return;
    offset_ = 0;
    upcoming_.rows = upcoming_.rows.subspan(1);
  }

 private:
  Upcoming upcoming_;
  std::size_t offset_ = 0;
};

void scale_row(const float* row, const float* mean, const float* factor, std::size_t count, float* out) {
#pragma omp simd
  for (std::size_t j = 0; j < count; ++j) out[j] = (row[j] - mean[j]) * factor[j];
}

HWY_INLINE void score_tile(Shape shape, const float* block, const float* weights, float* scores,
                           Fetcher& fetcher) {
  const Floats d;
  Tile sums;
  clear(sums);
  for (std::size_t j = 0; j < shape.columns; j += lanes) {
    fetcher.step();
    Vector z[depth];
    for (std::size_t i = 0; i < depth; ++i) z[i] = hn::Load(d, block + i * shape.stride + j);
    for (std::size_t k = 0; k < class_tile; ++k) {
      const Vector weight = hn::Load(d, weights + k * shape.stride + j);
      for (std::size_t i = 0; i < depth; ++i) sums[k][i] = hn::MulAdd(weight, z[i], sums[k][i]);
    }
  }
#pragma GCC unroll 5
  for (std::size_t k = 0; k < class_tile; ++k) {
    for (std::size_t i = 0; i < depth; ++i) {
      scores[i * shape.classes + k] = hn::GetLane(hn::SumOfLanes(d, sums[k][i]));
    }
  }
}

void score_block(Shape shape, const float* block, const float* weights, float* scores, Upcoming upcoming) {
  Fetcher fetcher(upcoming);
  for (std::size_t k = 0; k < shape.classes; k += class_tile) {
    for (std::size_t i = 0; i < shape.rows; i += depth) {
      score_tile(shape, block + i * shape.stride, weights + k * shape.stride, scores + i * shape.classes + k,
                 fetcher);
    }
  }
}

HWY_INLINE void add_gradient_tile(Shape shape, const float* block, const float* residuals, float* gradient,
                                  Fetcher& fetcher) {
  const Floats d;
  Tile sums;
  clear(sums);
  for (std::size_t i = 0; i < shape.rows; ++i) {
    fetcher.step();
    Vector z[depth];
    for (std::size_t v = 0; v < depth; ++v) z[v] = hn::Load(d, block + i * shape.stride + v * lanes);
    for (std::size_t k = 0; k < class_tile; ++k) {
      const Vector residual = hn::Set(d, residuals[i * shape.classes + k]);
      for (std::size_t v = 0; v < depth; ++v) sums[k][v] = hn::MulAdd(residual, z[v], sums[k][v]);
    }
  }
#pragma GCC unroll 5
  for (std::size_t k = 0; k < class_tile; ++k) {
    for (std::size_t v = 0; v < depth; ++v) {
      float* out = gradient + k * shape.stride + v * lanes;
      hn::Store(hn::Add(hn::Load(d, out), sums[k][v]), d, out);
    }
  }
}

void add_block_gradient(Shape shape, const float* block, const float* residuals, float* gradient,
                        Upcoming upcoming) {
  Fetcher fetcher(upcoming);
  for (std::size_t j = 0; j < shape.columns; j += depth * lanes) {
    for (std::size_t k = 0; k < shape.classes; k += class_tile) {
      add_gradient_tile(shape, block + j, residuals + k, gradient + k * shape.stride + j, fetcher);
    }
  }
}

}  // namespace cda::probe::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cda::probe {

void scale_row(const float* row, const float* mean, const float* factor, std::size_t count, float* out) {
  CDA_FOR_THIS_PROCESSOR(scale_row)(row, mean, factor, count, out);
}

void score_block(Shape shape, const float* block, const float* weights, float* scores, Upcoming upcoming) {
  CDA_FOR_THIS_PROCESSOR(score_block)(shape, block, weights, scores, upcoming);
}

void add_block_gradient(Shape shape, const float* block, const float* residuals, float* gradient,
                        Upcoming upcoming) {
  CDA_FOR_THIS_PROCESSOR(add_block_gradient)(shape, block, residuals, gradient, upcoming);
}

}  // namespace cda::probe
#endif
