#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "core/aligned.h"
#include "tasks/probe/kernels.h"
#include "tasks/probe/problem.h"

namespace cda::probe {

/// One pass over some examples, in blocks that fit the cache. Rows are dealt to lanes, one thread each, and
/// summed in a fixed order, so that a result repeats bit for bit.
class Sweep {
 public:
  /// Takes (lane, example, its scores). For a gradient, it replaces the scores by their derivatives.
  using Visit = std::function<void(std::size_t, std::size_t, std::span<float>)>;

  Sweep(const Problem& problem, const Matrix& weights, const Examples& examples);

  std::size_t lanes() const { return lanes_.size(); }
  void score(const Visit& visit) { run(visit, false); }
  /// The mean of derivatives · zᵀ. A sweep gives one gradient.
  Matrix gradient(const Visit& visit);

 private:
  struct Lane {
    Aligned<float> block;
    Aligned<float> scores;
    Aligned<float> gradient;
  };

  void run(const Visit& visit, bool with_gradient);
  void run_block(std::size_t lane, std::size_t first, std::size_t end, const Visit& visit,
                 bool with_gradient);

  const Problem& problem_;
  std::vector<const float*> rows_;
  bool few_classes_;
  Shape shape_;
  Aligned<float> weights_;
  std::vector<Lane> lanes_;
};

}  // namespace cda::probe
