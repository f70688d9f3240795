#include "probe/problem.h"

#include <omp.h>

#include <algorithm>
#include <exception>

#include "base/product.h"
#include "probe/link.h"

namespace cda::probe {
namespace {

constexpr std::size_t block_rows = 64;
// Work is counted in multiply-adds.
constexpr std::size_t least_work_for_a_thread = 2'000'000;
constexpr std::size_t work_between_polls = 4'000'000'000;

/// Deals out blocks of rows to lanes, one thread each, in a fixed way so that sums repeat bit for bit.
class Sweep {
 public:
  Sweep(const Problem& problem, const Examples& examples)
      : problem_(problem),
        examples_(examples),
        row_work_(problem.scaling.width() * problem.classes),
        lanes_(std::clamp<std::size_t>(examples.size() * row_work_ / least_work_for_a_thread, 1,
                                       omp_get_max_threads())) {}

  std::size_t lanes() const { return lanes_; }

  /// Calls visit(lane, index of the block's first example, its scaled rows).
  void run(const std::function<void(std::size_t, std::size_t, Factor)>& visit) const {
    const std::size_t share = std::max(work_between_polls / row_work_, block_rows);
    for (std::size_t start = 0; start < examples_.size(); start += share * lanes_) {
      problem_.poll();
      const std::size_t count = std::min(share * lanes_, examples_.size() - start);
      std::vector<std::exception_ptr> failures(lanes_);
#pragma omp parallel for schedule(static) if (lanes_ > 1)
      for (std::size_t lane = 0; lane < lanes_; ++lane) {
        try {
          run_lane(lane, start + count * lane / lanes_, start + count * (lane + 1) / lanes_, visit);
        } catch (...) {
          failures[lane] = std::current_exception();
        }
      }
      for (const std::exception_ptr& failure : failures) {
        if (failure) std::rethrow_exception(failure);
      }
    }
  }

 private:
  void run_lane(std::size_t lane, std::size_t begin, std::size_t end,
                const std::function<void(std::size_t, std::size_t, Factor)>& visit) const {
    Matrix block(block_rows, problem_.scaling.width());
    for (std::size_t first = begin; first < end; first += block_rows) {
      const std::size_t count = std::min(block_rows, end - first);
      for (std::size_t i = 0; i < count; ++i) problem_.scaling.apply(examples_.row(first + i), &block(i, 0));
      visit(lane, first, Factor(block.data(), count, block.cols()));
    }
  }

  const Problem& problem_;
  const Examples& examples_;
  std::size_t row_work_;
  std::size_t lanes_;
};

}  // namespace

// The gradient is the mean of (p − onehot(label)) zᵀ, for softmax and sigmoids alike.
Evaluation Problem::evaluate(const Matrix& weights, const Examples& examples) const {
  const Sweep sweep(*this, examples);
  const double share = 1.0 / examples.size();
  std::vector<Evaluation> parts(sweep.lanes(), {.gradient = Matrix(classes, scaling.width()),
                                                .curvature = std::vector<double>(classes)});
  sweep.run([&](std::size_t lane, std::size_t first, Factor block) {
    Evaluation& part = parts[lane];
    Matrix residuals = multiply(block, transposed(weights));
    for (std::size_t i = 0; i < block.rows; ++i) {
      const auto p = residuals.row(i);
      const int label = examples.codes[first + i];
      part.loss += share * row_loss(p, label);
      for (std::size_t k = 0; k < classes; ++k) part.curvature[k] += share * p[k] * (1 - p[k]);
      p[label] -= 1;
      for (float& residual : p) residual *= static_cast<float>(share);
    }
    multiply(transposed(residuals), block, part.gradient.data(), 1);
  });
  Evaluation total = std::move(parts[0]);
  for (const Evaluation& part : std::span(parts).subspan(1)) {
    total.loss += part.loss;
    for (std::size_t k = 0; k < classes; ++k) total.curvature[k] += part.curvature[k];
    const auto sums = total.gradient.values();
    std::transform(sums.begin(), sums.end(), part.gradient.data(), sums.begin(), std::plus());
  }
  return total;
}

Matrix Problem::scores(const Matrix& weights, const Examples& examples) const {
  Matrix result(examples.size(), classes);
  Sweep(*this, examples).run([&](std::size_t, std::size_t first, Factor block) {
    multiply(block, transposed(weights), &result(first, 0));
  });
  return result;
}

float Problem::row_loss(std::span<float> row_scores, int label) const {
  return one_vs_rest ? sigmoids(row_scores, label) : softmax(row_scores, label);
}

}  // namespace cda::probe
