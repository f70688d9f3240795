#include "model/transforms/log_counts.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "data/computed.h"
#include "model/tensor_file.h"

namespace cda {

LogCounts::LogCounts(const TransformStore& store, std::size_t columns)
    : LogCounts(columns, store.fields.at("typical_total"), store.fields.at("size_factors")) {}

float LogCounts::take_logs(std::span<float> row) const {
  const float total = std::reduce(row.begin(), row.end());
  const float factor = size_factors && total > 0 ? typical_total / total : 1;
  for (float& x : row) {
    if (x != 0) x = std::log1p(factor * x);
  }
  return total;
}

void LogCounts::forward(Batch& batch) const {
  for (std::size_t i = 0; i < batch.values.rows(); ++i)
    batch.scales.push_back(take_logs(batch.values.row(i)));
}

// The network gives shares of the total.
void LogCounts::inverse(Batch& batch) const {
  for (std::size_t i = 0; i < batch.values.rows(); ++i) {
    for (float& share : batch.values.row(i)) share *= batch.scales.empty() ? typical_total : batch.scales[i];
  }
}

std::optional<Rows> LogCounts::view(const Rows& rows) const {
  const auto read = [rows, step = *this](std::size_t row, std::span<float> out) {
    rows.read(row, out);
    step.take_logs(out);
  };
  return Rows(computed_source(facts_like(rows, width), read), rows.name());
}

// Under masking, only the counts that were hidden have a loss. The others could just be copied.
void LogCounts::describe(const Config& config, Network& network) const {
  network.revealed_by.resize(config.corruption == Corruption::mask ? width : 0);
  std::iota(network.revealed_by.begin(), network.revealed_by.end(), 0U);
}

onnx::Value LogCounts::to_onnx(onnx::Graph& graph, const onnx::Value& x) const {
  onnx::Value scaled = x;
  if (size_factors) {
    const onnx::Value total = graph.apply("ReduceSum", {x, graph.constant(onnx::Integers{1})});
    const onnx::Value divisor =
        graph.apply("Max", {total, graph.constant(std::numeric_limits<float>::min())});
    scaled = graph.apply("Mul", {graph.apply("Div", {x, divisor}), graph.constant(typical_total)});
  }
  return graph.apply("Log", {graph.apply("Add", {scaled, graph.constant(1.0F)})});
}

std::string_view LogCounts::save(const TransformStore& store) const {
  store.fields.update({{"typical_total", typical_total}, {"size_factors", size_factors}});
  return "log-counts";
}

}  // namespace cda
