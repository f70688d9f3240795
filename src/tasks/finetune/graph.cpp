#include "tasks/finetune/graph.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/chunks.h"
#include "core/moments.h"
#include "core/product.h"
#include "data/sampling.h"
#include "modality/dense/principal_components.h"
#include "model/transforms/scaling.h"

namespace cda::finetuning {
namespace {

constexpr std::size_t neighbours = 10;
constexpr std::size_t most_directions = 128;
constexpr std::size_t rows_for_directions = 4000;
constexpr int diffusion_steps = 100;

/// Each row as a unit vector among the leading principal components.
Matrix directions_of(const Matrix& features, std::uint64_t seed, const Context& context) {
  ColumnMoments moments(features.cols());
  for (std::size_t i = 0; i < features.rows(); ++i) moments.add(features.row(i));
  const Transforms standard{std::make_shared<Standardize>(moments.means(), moments.spreads())};
  const Rows rows(features.values(), features.cols());
  const Rows few = sample_of(rows, rows_for_directions, seed);
  const Matrix sample = transformed(standard, few, 0, few.count()).values;
  const Matrix basis = principal_components([&](const auto& visit) { visit(sample); }, sample.rows(),
                                            sample.cols(), std::min(most_directions, sample.cols()), seed)
                           .basis;
  Matrix directions(rows.count(), basis.rows());
  for_each_chunk(rows.count(), rows.width(), "projecting", context,
                 [&](std::size_t first, std::size_t count) {
                   multiply(transformed(standard, rows, first, count).values, transposed(basis),
                            directions.row(first).data());
                 });
  for (std::size_t i = 0; i < directions.rows(); ++i) {
    const auto length = static_cast<float>(length_of(directions.row(i)) + 1e-20);
    for (float& x : directions.row(i)) x /= length;
  }
  return directions;
}

/// w = exp(−4 d² / d_k²), where d_k is the distance of the farthest neighbour, and d² = 2 − 2 cos.
void find_nearest(std::span<const float> cosines, std::size_t row, std::span<Edge> nearest) {
  std::ranges::fill(nearest, Edge{row, -2});
  for (std::size_t j = 0; j < cosines.size(); ++j) {
    if (cosines[j] <= nearest[0].weight || j == row) continue;
    std::ranges::pop_heap(nearest, std::greater(), &Edge::weight);
    nearest.back() = {j, cosines[j]};
    std::ranges::push_heap(nearest, std::greater(), &Edge::weight);
  }
  const float farthest = std::max(1 - nearest[0].weight, 1e-5F);
  for (Edge& edge : nearest) edge.weight = std::exp(-4 * (1 - edge.weight) / farthest);
}

}  // namespace

Graph neighbour_graph(const Matrix& features, std::uint64_t seed, const Context& context) {
  const Matrix directions = directions_of(features, seed, context);
  const std::size_t rows = directions.rows();
  Graph nearest(rows, std::vector<Edge>(std::min(neighbours, rows - 1)));
  for_each_chunk(rows, rows, "finding neighbours", context, [&](std::size_t first, std::size_t count) {
    const Matrix cosines =
        multiply({directions.row(first).data(), count, directions.cols()}, transposed(directions));
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) find_nearest(cosines.row(i), first + i, nearest[first + i]);
  });
  Graph graph = nearest;
  for (std::size_t i = 0; i < rows; ++i) {
    for (const Edge& edge : nearest[i]) graph[edge.to].push_back({i, edge.weight});
  }
  return graph;
}

// u ← D⁻¹ (sources + W u), from 0. Stopping early keeps a part of the graph that stands alone finite.
Matrix solve_poisson(const Graph& graph, const Matrix& sources, const Context& context) {
  Matrix u(sources.rows(), sources.cols());
  for (int step = 0; step < diffusion_steps; ++step) {
    Matrix next = sources;
#pragma omp parallel for schedule(static) if (u.values().size() > 10'000)
    for (std::size_t i = 0; i < graph.size(); ++i) {
      const auto own = next.row(i);
      float degree = 0;
      for (const auto [to, weight] : graph[i]) {
        const float* other = u.row(to).data();
        for (std::size_t k = 0; k < own.size(); ++k) own[k] += weight * other[k];
        degree += weight;
      }
      for (float& x : own) x /= degree;
    }
    u = std::move(next);
    context.poll();
  }
  return u;
}

}  // namespace cda::finetuning
