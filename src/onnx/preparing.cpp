#include "onnx/preparing.h"

#include <algorithm>
#include <limits>

#include "data/table/sentinels.h"
#include "prepare/preparation.h"

namespace cda::onnx {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// One input of the network, from the cell x of its column:
///   [from ≤ x < to] + weight · (clip(x, low, high) − mean) / spread,   or 0 for a gap.
struct Slot {
  std::int64_t column = 0;
  float from = infinity;
  float to = infinity;
  float weight = 0;
  float low = 0;
  float high = 0;
  float mean = 0;
  float spread = 1;
};

std::vector<Slot> slots_of(const std::vector<Coding>& codings) {
  std::vector<Slot> slots;
  for (std::int64_t column = 0; const Coding& coding : codings) {
    if (coding.is_number()) {
      slots.push_back({.column = column,
                       .weight = 1,
                       .low = coding.lows.front(),
                       .high = coding.highs.back(),
                       .mean = coding.mean,
                       .spread = coding.spread});
    }
    const auto start_of = [&](std::size_t k) {
      if (!coding.is_number()) return static_cast<float>(k);
      return k == 0 ? -infinity : k == coding.classes ? infinity : coding.lows[k];
    };
    for (std::size_t k = 0; k < coding.classes; ++k) slots.push_back({column, start_of(k), start_of(k + 1)});
    ++column;
  }
  return slots;
}

Value coded(Graph& graph, const std::vector<Coding>& codings, const Value& cells) {
  const std::vector<Slot> slots = slots_of(codings);
  const auto each = [&]<class T>(T Slot::*member) {
    std::vector<T> values;
    for (const Slot& slot : slots) values.push_back(slot.*member);
    return graph.constant(values);
  };
  const Value x = graph.apply("Gather", {cells, each(&Slot::column)}, {{"axis", 1}});
  const Value is_in = graph.apply("And", {graph.apply("GreaterOrEqual", {x, each(&Slot::from)}),
                                          graph.apply("Less", {x, each(&Slot::to)})});
  Value number = graph.apply("Min", {graph.apply("Max", {x, each(&Slot::low)}), each(&Slot::high)});
  number = graph.apply("Div", {graph.apply("Sub", {number, each(&Slot::mean)}), each(&Slot::spread)});
  const Value sum = graph.apply("Add", {graph.apply("Cast", {is_in}, {{"to", float32}}),
                                        graph.apply("Mul", {number, each(&Slot::weight)})});
  return graph.apply("Where", {graph.apply("IsNaN", {x}), graph.constant(0.0F), sum});
}

/// log(1 + x · typical total / Σ x), or without size factors log(1 + x).
Value logged(Graph& graph, const Preparation& preparation, Value x) {
  if (preparation.size_factors) {
    const Value total = graph.apply("ReduceSum", {x, graph.constant(Integers{1})});
    const Value divisor = graph.apply("Max", {total, graph.constant(std::numeric_limits<float>::min())});
    x = graph.apply("Mul", {graph.apply("Div", {x, divisor}), graph.constant(preparation.typical_total)});
  }
  return graph.apply("Log", {graph.apply("Add", {x, graph.constant(1.0F)})});
}

/// z · gain / √(mean(z²) + floor)
Value evened(Graph& graph, float gain, const Value& z) {
  const Value square = graph.apply("ReduceMean", {graph.apply("Mul", {z, z})}, {{"axes", Integers{1}}});
  const Value contrast =
      graph.apply("Sqrt", {graph.apply("Add", {square, graph.constant(static_cast<float>(contrast_floor))})});
  return graph.apply("Mul", {z, graph.apply("Div", {graph.constant(gain), contrast})});
}

/// Pass k turns each column's k-th sentinel into NaN. Where a column has none, NaN equals nothing.
template <class T>
Value without_sentinels(Graph& graph, const std::vector<Column>& columns, Value x) {
  const std::vector<T> none(columns.size(), NAN);
  std::vector<std::vector<T>> passes;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (columns[j].is_categorical()) continue;
    const GapValues gaps(columns[j]);
    passes.resize(std::max(passes.size(), gaps.values().size()), none);
    for (std::size_t k = 0; k < gaps.values().size(); ++k) passes[k][j] = static_cast<T>(gaps.values()[k]);
  }
  for (const std::vector<T>& sentinels : passes)
    x = graph.apply("Where", {graph.apply("Equal", {x, graph.constant(sentinels)}), graph.constant(none), x});
  return x;
}

}  // namespace

Value scaled_rows(Graph& graph, const Schema& schema) {
  std::vector<double> origins;
  for (const Column& column : schema.columns) origins.push_back(column.origin);
  const bool is_wide = std::ranges::any_of(origins, [](double origin) { return origin != 0; });
  Value x = graph.input("rows", is_wide ? float64 : float32, schema.width);
  x = is_wide ? without_sentinels<double>(graph, schema.columns, x)
              : without_sentinels<float>(graph, schema.columns, x);
  if (is_wide) x = graph.apply("Cast", {graph.apply("Sub", {x, graph.constant(origins)})}, {{"to", float32}});
  return schema.divisor() == 1 ? x : graph.apply("Div", {x, graph.constant(schema.divisor())});
}

Value prepared(Graph& graph, const Preparation& preparation, Value x) {
  if (!preparation.codings.empty()) return coded(graph, preparation.codings, x);
  if (preparation.typical_total > 0) x = logged(graph, preparation, x);
  const auto step = [&](std::string_view operation, const Matrix& by, const Attributes& attributes = {}) {
    if (!by.empty()) x = graph.apply(operation, {x, graph.constant(by)}, attributes);
  };
  step("Sub", preparation.mean);
  step("Div", preparation.spread);
  step("Gemm", preparation.basis, {{"transB", 1}});
  step("Mul", preparation.gain);
  return preparation.contrast_gain > 0 ? evened(graph, preparation.contrast_gain, x) : x;
}

}  // namespace cda::onnx
