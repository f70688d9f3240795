#include "tasks/probe/sweep.h"

#include <omp.h>

#include <algorithm>
#include <exception>

#include "core/chunks.h"
#include "core/product.h"

namespace cda::probe {
namespace {

// With more classes, arithmetic outweighs memory, and oneDNN is faster on taller blocks.
constexpr std::size_t most_classes_for_kernels = 40;
constexpr std::size_t kernel_block_rows = 32;
constexpr std::size_t product_block_rows = 256;

// Work is counted in multiply-adds.
constexpr std::size_t least_work_for_a_lane = 2'000'000;
constexpr std::size_t work_between_polls = 4'000'000'000;

std::size_t round_up(std::size_t size, std::size_t tile) {
  return divide_up(size, tile) * tile;
}

}  // namespace

Sweep::Sweep(const Problem& problem, const Matrix& weights, const Examples& examples)
    : problem_(problem), rows_(examples.size()), few_classes_(problem.classes <= most_classes_for_kernels) {
  for (std::size_t i = 0; i < rows_.size(); ++i) rows_[i] = examples.row(i);
  const std::size_t columns = round_up(weights.cols(), column_tile);
  shape_ = {.rows = few_classes_ ? kernel_block_rows : product_block_rows,
            .classes = round_up(weights.rows(), class_tile),
            .columns = columns,
            .stride = columns | column_tile};  // An odd count of tiles spreads rows over the cache's sets.
  const std::size_t size = shape_.classes * shape_.stride;
  weights_ = aligned_zeros(size);
  for (std::size_t k = 0; k < weights.rows(); ++k)
    std::ranges::copy(weights.row(k), &weights_[k * shape_.stride]);
  const std::size_t useful =
      std::min(rows_.size() * size / least_work_for_a_lane, rows_.size() / shape_.rows);
  lanes_.resize(std::clamp<std::size_t>(useful, 1, omp_get_max_threads()));
  for (Lane& lane : lanes_) {
    lane = {aligned_zeros(shape_.rows * shape_.stride), aligned_zeros(shape_.rows * shape_.classes),
            aligned_zeros(size)};
  }
}

Matrix Sweep::gradient(const Visit& visit) {
  run(visit, true);
  Matrix mean(problem_.classes, problem_.scaling.width());
  const float share = 1.0F / rows_.size();
  for (const Lane& lane : lanes_) {
    for (std::size_t k = 0; k < mean.rows(); ++k) {
      for (std::size_t j = 0; j < mean.cols(); ++j)
        mean(k, j) += share * lane.gradient[k * shape_.stride + j];
    }
  }
  return mean;
}

void Sweep::run(const Visit& visit, bool with_gradient) {
  const std::size_t round =
      lanes() * round_up(work_between_polls / (shape_.classes * shape_.stride) + 1, shape_.rows);
  for (std::size_t start = 0; start < rows_.size(); start += round) {
    problem_.poll();
    const std::size_t count = std::min(round, rows_.size() - start);
    std::vector<std::exception_ptr> failures(lanes());  // An exception must not leave an OpenMP thread.
#pragma omp parallel for schedule(static) if (lanes() > 1)
    for (std::size_t lane = 0; lane < lanes(); ++lane) {
      try {
        const std::size_t end = start + count * (lane + 1) / lanes();
        for (std::size_t first = start + count * lane / lanes(); first < end; first += shape_.rows) {
          run_block(lane, first, end, visit, with_gradient);
        }
      } catch (...) {
        failures[lane] = std::current_exception();
      }
    }
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }
}

void Sweep::run_block(std::size_t lane, std::size_t first, std::size_t end, const Visit& visit,
                      bool with_gradient) {
  float* block = lanes_[lane].block.get();
  float* scores = lanes_[lane].scores.get();
  Shape shape = shape_;
  shape.rows = std::min(shape_.rows, end - first);
  for (std::size_t i = 0; i < shape.rows; ++i)
    problem_.scaling.apply(rows_[first + i], block + i * shape.stride);

  // Each of the two kernels fetches half of the next block.
  const auto next =
      std::span(rows_).subspan(first + shape.rows, std::min(shape.rows, end - first - shape.rows));
  const std::size_t half = with_gradient ? next.size() / 2 : next.size();
  const std::size_t length = problem_.scaling.features();

  const View rows(block, shape.rows, shape.stride);
  if (few_classes_) {
    Shape padded = shape;
    padded.rows = round_up(shape.rows, row_tile);
    score_block(padded, block, weights_.get(), scores, {next.first(half), length});
  } else {
    multiply(rows, transposed({weights_.get(), shape.classes, shape.stride}), scores);
  }
  for (std::size_t i = 0; i < shape.rows; ++i)
    visit(lane, first + i, {scores + i * shape.classes, problem_.classes});
  if (!with_gradient) return;
  if (few_classes_) {
    add_block_gradient(shape, block, scores, lanes_[lane].gradient.get(), {next.subspan(half), length});
  } else {
    multiply(transposed({scores, shape.rows, shape.classes}), rows, lanes_[lane].gradient.get(), 1);
  }
}

}  // namespace cda::probe
