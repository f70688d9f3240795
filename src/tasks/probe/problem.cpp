#include "tasks/probe/problem.h"

#include <algorithm>

#include "tasks/probe/gpu_loss.h"
#include "tasks/probe/link.h"
#include "tasks/probe/sweep.h"

namespace cda::probe {
namespace {

/// Smaller probabilities change nothing, but their products would be subnormal, which is slow.
constexpr float negligible = 1e-15F;
/// Keeps the sums of two lanes off the same cache line.
constexpr std::size_t lane_gap = 16;

}  // namespace

// The loss's derivative by a row's scores is p − onehot(label), for softmax and sigmoids alike.
Evaluation Problem::evaluate(const Matrix& weights, const Examples& examples) const {
  if (on_gpu) return on_gpu->evaluate(*this, weights, examples);
  Sweep sweep(*this, weights, examples);
  BasicMatrix<double> sums(sweep.lanes(), classes + 1 + lane_gap);  // The curvatures, then the loss.
  Evaluation result{.curvature = std::vector<double>(classes)};
  result.gradient = sweep.gradient([&](std::size_t lane, std::size_t i, std::span<float> p) {
    sums(lane, classes) += one_vs_rest ? sigmoids(p, examples.codes[i]) : softmax(p, examples.codes[i]);
    for (std::size_t k = 0; k < classes; ++k) {
      p[k] = p[k] < negligible ? 0 : p[k];
      sums(lane, k) += p[k] * (1 - p[k]);
    }
    p[examples.codes[i]] -= 1;
  });
  for (std::size_t lane = 0; lane < sweep.lanes(); ++lane) {
    for (std::size_t k = 0; k < classes; ++k) result.curvature[k] += sums(lane, k) / examples.size();
    result.loss += sums(lane, classes) / examples.size();
  }
  return result;
}

Matrix Problem::scores(const Matrix& weights, const Examples& examples) const {
  Matrix result(examples.size(), classes);
  Sweep(*this, weights, examples).score([&](std::size_t, std::size_t i, std::span<float> row_scores) {
    std::ranges::copy(row_scores, &result(i, 0));
  });
  return result;
}

}  // namespace cda::probe
