#include "model/transforms/cell_coding.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "data/computed.h"
#include "model/tensor_file.h"

namespace cda {
namespace {

constexpr std::size_t slots_before_tents = 3;
constexpr float farthest_input = 5;  // In standard deviations.

/// Writes the coding of `x` into `slots`, which are zero.
void code_cell(const Marginal& marginal, float x, float* slots) {
  if (!marginal.knows(x)) return;
  slots[0] = 1;
  if (!marginal.is_number()) {
    slots[1 + marginal.class_of(x)] = 1;
    return;
  }
  x = marginal.range().clip(x);
  slots[1] = marginal.warp(x);
  slots[2] = std::clamp((x - marginal.mean) / marginal.spread, -farthest_input, farthest_input);
  const std::vector<float>& knots = marginal.knots;
  if (knots.empty()) return;
  const std::size_t k = std::upper_bound(knots.begin() + 1, knots.end() - 1, x) - knots.begin();
  const float along = (x - knots[k - 1]) / (knots[k] - knots[k - 1]);
  slots[slots_before_tents + k - 1] = 1 - along;
  slots[slots_before_tents + k] = along;
}

/// Rows of `width` slots, which code(j, x, slots) fills from cell j. A row is read into the end of its slots,
/// where each cell is taken before the coding reaches it.
template <class Code>
Rows coded_rows(const Rows& rows, std::vector<Field> fields, Code code) {
  const std::size_t width = fields.back().first + fields.back().size;
  const auto read = [rows, all = std::move(fields), code](std::size_t row, std::span<float> out) {
    const auto cells = out.last(all.size());
    rows.read(row, cells);
    for (std::size_t j = 0; j < all.size(); ++j) {
      const float x = cells[j];
      std::fill_n(&out[all[j].first], all[j].size, 0.0F);
      code(j, x, &out[all[j].first]);
    }
  };
  return Rows(computed_source({.count = rows.count(), .width = width}, read), rows.name());
}

/// A column for each marginal, from summarise(marginal, its slots in a row of `coded`).
template <class Summarise>
Matrix by_marginal(const CellCoding& coding, const Matrix& coded, const Summarise& summarise) {
  Matrix result(coded.rows(), coding.fields.size());
  for (std::size_t i = 0; i < coded.rows(); ++i) {
    for (std::size_t j = 0; const auto [first, size] : coding.fields) {
      result(i, j) = summarise(coding.marginals[j], coded.row(i).subspan(first, size));
      ++j;
    }
  }
  return result;
}

/// One input of the network in the form that suits a graph, where x is its cell, clipped to [low, high]:
///   curve · asinh((x − shift) / softness) + clip(min(rise (x − left), fall (right − x)), floor, ceiling)
struct GraphSlot {
  std::int64_t column = 0;
  float low = -1;
  float high = 1e30F;
  float curve = 0;
  float shift = 0;
  float softness = 1;
  float rise = 0;
  float left = 0;
  float fall = 0;
  float right = 0;

  float floor = 0;
  float ceiling = 1;
};

void add_number_slots(const Marginal& marginal, GraphSlot blank, std::vector<GraphSlot>& slots) {
  blank.low = marginal.range().low;
  blank.high = marginal.range().high;
  const Warp& warp = marginal.warp;
  GraphSlot& warped = slots.emplace_back(blank);
  warped.curve = 1 / warp.spread;
  warped.shift = warp.shift;
  warped.softness = warp.softness;
  warped.floor = warped.ceiling = -warp.mean / warp.spread;
  const auto add_tent = [&](float rise, float left, float fall, float right) -> GraphSlot& {
    GraphSlot& slot = slots.emplace_back(blank);
    std::tie(slot.rise, slot.left, slot.fall, slot.right) = std::tie(rise, left, fall, right);
    return slot;
  };
  GraphSlot& line = add_tent(1 / marginal.spread, marginal.mean, -1 / marginal.spread, marginal.mean);
  line.floor = -farthest_input;
  line.ceiling = farthest_input;
  const std::vector<float>& knots = marginal.knots;
  for (std::size_t k = 0; k < knots.size(); ++k) {  // An outer tent has one side, which serves for both.
    const float left = knots[k > 0 ? k - 1 : 1];
    const float right = knots[k + 1 < knots.size() ? k + 1 : k - 1];
    add_tent(1 / (knots[k] - left), left, 1 / (right - knots[k]), right);
  }
}

}  // namespace

CellCoding::CellCoding(std::vector<Marginal> of_columns) : marginals(std::move(of_columns)) {
  for (const Marginal& marginal : marginals)
    fields.push_back({fields.empty() ? 0 : output_width(), marginal.is_number()
                                                               ? slots_before_tents + marginal.knots.size()
                                                               : 1 + marginal.shares.size()});
}

CellCoding::CellCoding(const TransformStore& store, std::size_t width)
    : CellCoding(store.fields.at("marginals").get<std::vector<Marginal>>()) {
  if (marginals.size() != width) throw Damage("its columns do not fit its width");
}

std::optional<Rows> CellCoding::view(const Rows& rows) const {
  return coded_rows(rows, fields,
                    [all = marginals](std::size_t j, float x, float* slots) { code_cell(all[j], x, slots); });
}

void CellCoding::forward(Batch& batch) const {
  Matrix coded(batch.values.rows(), output_width());
#pragma omp parallel for schedule(static) if (coded.values().size() > 30'000)
  for (std::size_t i = 0; i < coded.rows(); ++i) {
    for (std::size_t j = 0; j < fields.size(); ++j)
      code_cell(marginals[j], batch.values(i, j), &coded(i, fields[j].first));
  }
  batch.values = std::move(coded);
}

void CellCoding::inverse(Batch& batch) const {
  batch.values = by_marginal(*this, batch.values, [](const Marginal& marginal, std::span<const float> slots) {
    if (marginal.is_number())
      return marginal.range().clip(static_cast<float>(marginal.warp.inverse(slots[1])));
    return static_cast<float>(std::max_element(slots.begin() + 1, slots.end()) - slots.begin() - 1);
  });
}

// For a number, the slope from its least to its greatest value. For categories, their weights' range.
void CellCoding::pull_back(Matrix& weights) const {
  weights = by_marginal(*this, weights, [](const Marginal& marginal, std::span<const float> slots) {
    if (!marginal.is_number()) return std::ranges::max(slots.subspan(1)) - std::ranges::min(slots.subspan(1));
    const auto response = [&](float x) {
      std::vector<float> coded(slots.size());
      code_cell(marginal, x, coded.data());
      return std::inner_product(coded.begin(), coded.end(), slots.begin(), 0.0F);
    };
    const auto [low, high] = marginal.range();
    return low < high ? (response(high) - response(low)) / (high - low) : 0;
  });
}

Matrix CellCoding::spreads() const {
  Matrix spreads(1, marginals.size());
  std::ranges::transform(marginals, spreads.data(), &Marginal::spread);
  return spreads;
}

void CellCoding::describe(const Config& /*config*/, Network& network) const {
  network.fields = fields;
  network.outputs.clear();
  for (std::size_t j = 0; j < marginals.size(); ++j) {
    marginals[j].add_outputs(network);
    network.revealed_by.resize(network.positions.size(), static_cast<std::uint32_t>(fields[j].first));
  }
}

void CellCoding::set_initial_outputs(std::span<float> biases) const {
  for (const Marginal& marginal : marginals) {
    const std::size_t size = marginal.run_from(0).size;
    marginal.set_initial_outputs(biases.first(size));
    biases = biases.subspan(size);
  }
}

onnx::Value CellCoding::to_onnx(onnx::Graph& graph, const onnx::Value& cells) const {
  using onnx::Value;
  std::vector<GraphSlot> slots;
  for (std::int64_t column = 0; const Marginal& marginal : marginals) {
    const auto classes = static_cast<float>(marginal.shares.size());
    slots.push_back(marginal.is_number()
                        ? GraphSlot{.column = column, .floor = 1}
                        : GraphSlot{.column = column, .rise = 1, .left = -1, .fall = 1, .right = classes});
    if (marginal.is_number()) add_number_slots(marginal, {.column = column}, slots);
    for (std::size_t k = 0; !marginal.is_number() && k < marginal.shares.size(); ++k)
      slots.push_back({.column = column,
                       .rise = 1,
                       .left = static_cast<float>(k) - 1,
                       .fall = 1,
                       .right = static_cast<float>(k) + 1});
    ++column;
  }
  const auto each = [&]<class T>(T GraphSlot::*member) {
    std::vector<T> values;
    for (const GraphSlot& slot : slots) values.push_back(slot.*member);
    return graph.constant(values);
  };
  const auto apply = [&](std::string_view operation, const Value& a, const Value& b) {
    return graph.apply(operation, {a, b});
  };
  const Value given = graph.apply("Gather", {cells, each(&GraphSlot::column)}, {{"axis", 1}});
  const Value x = apply("Min", apply("Max", given, each(&GraphSlot::low)), each(&GraphSlot::high));
  const Value bent = graph.apply(
      "Asinh", {apply("Div", apply("Sub", x, each(&GraphSlot::shift)), each(&GraphSlot::softness))});
  Value tent = apply("Min", apply("Mul", apply("Sub", x, each(&GraphSlot::left)), each(&GraphSlot::rise)),
                     apply("Mul", apply("Sub", each(&GraphSlot::right), x), each(&GraphSlot::fall)));
  tent = apply("Min", apply("Max", tent, each(&GraphSlot::floor)), each(&GraphSlot::ceiling));
  return graph.apply("Where", {graph.apply("IsNaN", {given}), graph.constant(0.0F),
                               apply("Add", apply("Mul", bent, each(&GraphSlot::curve)), tent)});
}

std::string_view CellCoding::save(const TransformStore& store) const {
  store.fields["marginals"] = marginals;
  return "cells";
}

Rows class_targets(std::vector<Marginal> marginals, const Rows& rows) {
  std::vector<Field> runs;
  for (std::size_t first = 0; const Marginal& marginal : marginals) {
    runs.push_back({first, marginal.run_from(first).size});
    first += runs.back().size;
  }
  return coded_rows(rows, runs, [all = std::move(marginals)](std::size_t j, float x, float* slots) {
    if (all[j].knows(x)) slots[(all[j].is_number() ? 2 : 0) + all[j].class_of(x)] = 1;
  });
}

}  // namespace cda
