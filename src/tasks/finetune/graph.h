#pragma once

#include <cstdint>
#include <vector>

#include "cda/context.h"
#include "cda/matrix.h"

namespace cda::finetuning {

struct Edge {
  std::size_t to;
  float weight;
};

/// Each row's edges. Every edge is listed at both its ends.
using Graph = std::vector<std::vector<Edge>>;

/// Joins each row to its nearest neighbours, by the angle between their standardised features.
Graph neighbour_graph(const Matrix& features, std::uint64_t seed, const Context& context);

/// Poisson learning (Calder, Cook, Thorpe and Slepčev, 2020): u with  (D − W) u = sources,  a row for each
/// node.
Matrix solve_poisson(const Graph& graph, const Matrix& sources, const Context& context);

}  // namespace cda::finetuning
