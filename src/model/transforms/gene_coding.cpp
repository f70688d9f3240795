#include "model/transforms/gene_coding.h"

#include <cmath>
#include <numeric>

#include "data/computed.h"
#include "model/tensor_file.h"

namespace cda {
namespace {

/// Rows of `width` values, which make(counts, out) works out from each of `rows`.
template <class Make>
Rows from_counts(const Rows& rows, std::size_t width, Make make) {
  const auto read = [rows, make = std::move(make)](std::size_t row, std::span<float> out) {
    thread_local std::vector<float> counts;  // It allocates only for the widest row so far.
    counts.resize(rows.width());
    rows.read(row, counts);
    make(counts, out);
  };
  return Rows(computed_source(facts_like(rows, width), read), rows.name());
}

}  // namespace

GeneCoding::GeneCoding(const TransformStore& store, std::size_t width)
    : GeneCoding(store.fields.at("genes"), store.file.take(store.prefix + "shares", 1, width),
                 store.fields.at("typical_total")) {
  if (genes.empty() || std::ranges::max(genes) >= width || !(typical_total > 0))
    throw Damage("its genes are wrong");
}

float GeneCoding::code(std::span<const float> counts, std::span<float> inputs) const {
  const float total = std::reduce(counts.begin(), counts.end());
  const float size = std::max(total, 1.0F) / typical_total;
  std::ranges::transform(genes, inputs.begin(),
                         [&](std::size_t j) { return counts[j] == 0 ? 0 : std::log(1 + counts[j] / size); });
  inputs.back() = std::log(size);
  return total;
}

void GeneCoding::forward(Batch& batch) const {
  Matrix inputs = Matrix::unset(batch.values.rows(), output_width());
  batch.scales.resize(inputs.rows());
#pragma omp parallel for schedule(static) if (batch.values.values().size() > 100'000)
  for (std::size_t i = 0; i < inputs.rows(); ++i) batch.scales[i] = code(batch.values.row(i), inputs.row(i));
  batch.values = std::move(inputs);
}

// The network shares out its genes' usual part of the total. The other genes keep their usual shares.
void GeneCoding::inverse(Batch& batch) const {
  float part = 0;
  for (const std::size_t j : genes) part += shares(0, j);
  Matrix counts = Matrix::unset(batch.values.rows(), shares.cols());
  for (std::size_t i = 0; i < counts.rows(); ++i) {
    const float total = batch.scales.empty() ? typical_total : batch.scales[i];
    std::ranges::transform(shares.values(), counts.row(i).begin(),
                           [=](float share) { return total * share; });
    for (std::size_t k = 0; k < genes.size(); ++k) counts(i, genes[k]) = total * part * batch.values(i, k);
  }
  batch.values = std::move(counts);
}

std::optional<Rows> GeneCoding::view(const Rows& rows) const {
  return from_counts(rows, output_width(),
                     [step = *this](auto& counts, auto out) { step.code(counts, out); });
}

Rows GeneCoding::counts_of(const Rows& rows) const {
  return from_counts(rows, genes.size(), [chosen = genes](auto& counts, auto out) {
    std::ranges::transform(chosen, out.begin(), [&](std::size_t j) { return counts[j]; });
  });
}

void GeneCoding::pull_back(Matrix& weights) const {
  Matrix all(weights.rows(), shares.cols());
  for (std::size_t i = 0; i < all.rows(); ++i) {
    for (std::size_t k = 0; k < genes.size(); ++k) all(i, genes[k]) = weights(i, k);
  }
  weights = std::move(all);
}

void GeneCoding::describe(const Config& /*config*/, Network& network) const {
  network.outputs[0].size = genes.size();
}

void GeneCoding::set_initial_outputs(std::span<float> biases) const {
  std::ranges::transform(genes, biases.begin(),
                         [&](std::size_t j) { return std::log(shares(0, j) * typical_total + 1e-4F); });
}

onnx::Value GeneCoding::to_onnx(onnx::Graph& graph, const onnx::Value& x) const {
  const onnx::Value one = graph.constant(1.0F);
  const onnx::Value total = graph.apply("ReduceSum", {x, graph.constant(onnx::Integers{1})});
  const onnx::Value size =
      graph.apply("Div", {graph.apply("Max", {total, one}), graph.constant(typical_total)});
  const onnx::Value counts =
      graph.apply("Gather", {x, graph.constant(onnx::Integers(genes.begin(), genes.end()))}, {{"axis", 1}});
  const onnx::Value scaled = graph.apply("Add", {graph.apply("Div", {counts, size}), one});
  return graph.apply("Log", {graph.apply("Concat", {scaled, size}, {{"axis", 1}})});
}

std::string_view GeneCoding::save(const TransformStore& store) const {
  store.fields.update({{"genes", genes}, {"typical_total", typical_total}});
  store.file.put(store.prefix + "shares", shares);
  return "genes";
}

}  // namespace cda
