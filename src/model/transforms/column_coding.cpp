#include "model/transforms/column_coding.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <span>

#include "data/bounds.h"
#include "data/computed.h"
#include "model/tensor_file.h"

namespace cda {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Coding, classes, mean, spread, lows, highs, whole)

namespace {

constexpr double farthest_target = 1e6;  // In standard deviations. It keeps a squared error finite.
constexpr float infinity = std::numeric_limits<float>::infinity();

/// Writes the coding of `x` into `slots`, which are zero.
void code(const Coding& coding, float x, Clip clip, float* slots) {
  if (std::isnan(x)) return;
  if (coding.is_number()) {
    slots[0] = standard_score(coding, x, clip);
    slots[std::upper_bound(coding.lows.begin() + 1, coding.lows.end(), x) - coding.lows.begin()] = 1;
  } else if (x >= 0 && x < static_cast<float>(coding.classes)) {
    slots[static_cast<std::size_t>(x)] = 1;
  }
}

/// A column for each coding, from summarise(coding, its slots in a row of `coded`).
template <class Summarise>
Matrix by_coding(const std::vector<Coding>& codings, const Matrix& coded, const Summarise& summarise) {
  Matrix result(coded.rows(), codings.size());
  for (std::size_t i = 0; i < coded.rows(); ++i) {
    for (std::size_t j = 0, first = 0; j < codings.size(); first += codings[j++].width()) {
      result(i, j) = summarise(codings[j], coded.row(i).subspan(first, codings[j].width()));
    }
  }
  return result;
}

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

}  // namespace

float standard_score(const Coding& coding, float x, Clip clip) {
  const Bounds range{coding.lows.front(), coding.highs.back()};
  const double value = clip == Clip::never      ? x
                       : clip == Clip::to_fence ? range.fence().clip(x)
                                                : range.clip(x);
  return static_cast<float>(
      std::clamp((value - coding.mean) / coding.spread, -farthest_target, farthest_target));
}

ColumnCoding::ColumnCoding(const TransformStore& store, std::size_t width)
    : codings(store.fields.at("codings")) {
  const auto is_sound = [](const Coding& coding) {
    return coding.classes >= 1 && coding.classes <= 1'000'000 && coding.lows.size() == coding.highs.size() &&
           (coding.lows.empty() || coding.lows.size() == coding.classes);
  };
  if (codings.size() != width || !std::ranges::all_of(codings, is_sound))
    throw Damage("its columns do not fit its width");
}

std::size_t ColumnCoding::output_width() const {
  return std::transform_reduce(codings.begin(), codings.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Coding::width));
}

Rows ColumnCoding::coded(const Rows& rows, Clip clip) const {
  // The row is read into the end of `out`, where each cell is taken before the coding reaches it.
  const auto read = [rows, clip, all = codings](std::size_t row, std::span<float> out) {
    const auto cells = out.last(all.size());
    rows.read(row, cells);
    float* slots = out.data();
    for (std::size_t j = 0; j < all.size(); slots += all[j++].width()) {
      const float x = cells[j];
      std::fill_n(slots, all[j].width(), 0.0F);
      code(all[j], x, clip, slots);
    }
  };
  return Rows(computed_source({.count = rows.count(), .width = output_width()}, read), rows.name());
}

void ColumnCoding::forward(Batch& batch) const {
  batch.values = coded(Rows(batch.values.values(), codings.size()), Clip::to_training_range).to_matrix();
}

// Each number's value, and the most probable of each column of categories.
void ColumnCoding::inverse(Batch& batch) const {
  batch.values = by_coding(codings, batch.values, [](const Coding& coding, std::span<const float> slots) {
    if (!coding.is_number()) return static_cast<float>(std::ranges::max_element(slots) - slots.begin());
    return Bounds{coding.lows.front(), coding.highs.back()}.clip(coding.mean + coding.spread * slots[0]);
  });
}

// For a number, the slope from its least to its greatest value. For categories, their weights' range.
void ColumnCoding::pull_back(Matrix& weights) const {
  weights = by_coding(codings, weights, [](const Coding& coding, std::span<const float> slots) {
    if (!coding.is_number()) return std::ranges::max(slots) - std::ranges::min(slots);
    const float extent = coding.highs.back() - coding.lows.front();
    return slots[0] / coding.spread + (extent > 0 ? (slots.back() - slots[1]) / extent : 0);
  });
}

Matrix ColumnCoding::spreads() const {
  Matrix spreads(1, codings.size());
  std::ranges::transform(codings, spreads.data(), &Coding::spread);
  return spreads;
}

void ColumnCoding::describe(const Config& /*config*/, Network& network) const {
  network.outputs.clear();
  for (std::size_t first = 0; const Coding& coding : codings) {
    network.fields.push_back({first, coding.width()});
    network.outputs.push_back(
        {coding.is_number() ? Loss::by_column : Loss::multinomial, first, coding.width()});
    first += coding.width();
  }
}

onnx::Value ColumnCoding::to_onnx(onnx::Graph& graph, const onnx::Value& cells) const {
  using namespace onnx;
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

std::string_view ColumnCoding::save(const TransformStore& store) const {
  store.fields["codings"] = codings;
  return "columns";
}

}  // namespace cda
