#include "prepare/coding.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "cda/error.h"
#include "data/privacy.h"
#include "prepare/bounds.h"

namespace cda {
namespace {

constexpr std::size_t max_inputs = 100'000;
constexpr double farthest_target = 1e6;  // In standard deviations. It keeps a squared error finite.

/// Each bin takes an equal part of the values that are left, and all ties. So a value that fills most of a
/// column, as zeros often do, costs one bin, and the rest go to the tail.
void fit_bins(const std::vector<float>& sorted, std::size_t bins, std::size_t least, Coding& coding) {
  for (auto start = sorted.begin(); start != sorted.end(); bins = std::max<std::size_t>(bins - 1, 1)) {
    const auto left = static_cast<std::size_t>(sorted.end() - start);
    const auto size = static_cast<std::ptrdiff_t>(std::min(std::max(left / bins, least), left));
    const float last = start[size - 1];
    const auto ties = std::lower_bound(start, sorted.end(), last);
    auto end = std::upper_bound(ties, sorted.end(), last);
    if (bins > 1 && ties != start && end - ties > size)
      end = ties;  // So common a value gets a bin to itself.
    coding.lows.push_back(*start);
    coding.highs.push_back(end[-1]);
    start = end;
  }
  coding.classes = coding.lows.size();
}

Coding fit_number(std::vector<float> values, std::size_t bins) {
  const std::size_t rows = values.size();
  std::erase_if(values, [](float x) { return std::isnan(x); });
  if (values.size() < 2 * least_group(rows) - 1) values = {0};  // So few would be given away.
  std::ranges::sort(values);
  const bool whole = std::ranges::all_of(values, [](float x) { return x == std::trunc(x); });
  const std::size_t few = std::min(least_group(rows), (values.size() + 1) / 2);
  const std::span lowest = std::span(values).first(few);
  const std::span highest = std::span(values).last(few);
  Bounds bounds = top_coded(lowest, highest);
  if (whole) bounds = {std::ceil(bounds.low), std::floor(bounds.high)};

  for (float& x : values) x = bounds.fence().clip(x);
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const float x : values) squares += (x - mean) * (x - mean);
  const auto spread = static_cast<float>(std::sqrt(squares / count));
  Coding coding{
      .mean = static_cast<float>(mean), .spread = std::isnormal(spread) ? spread : 1, .whole = whole};

  std::ranges::fill(lowest, bounds.low);
  std::ranges::fill(highest, bounds.high);
  fit_bins(values, bins, few, coding);
  return coding;
}

/// Writes the coding of `x` into `slots`, which are zero.
void code(const Coding& coding, float x, Clip clip, float* slots) {
  if (std::isnan(x)) return;
  if (!coding.is_number()) {
    if (x >= 0 && x < static_cast<float>(coding.classes)) slots[static_cast<std::size_t>(x)] = 1;
    return;
  }
  const Bounds range{coding.lows.front(), coding.highs.back()};
  const double value = clip == Clip::never      ? x
                       : clip == Clip::to_fence ? range.fence().clip(x)
                                                : range.clip(x);
  slots[0] = static_cast<float>(
      std::clamp((value - coding.mean) / coding.spread, -farthest_target, farthest_target));
  slots[std::upper_bound(coding.lows.begin() + 1, coding.lows.end(), x) - coding.lows.begin()] = 1;
}

std::size_t total_width(const std::vector<Coding>& codings) {
  return std::transform_reduce(codings.begin(), codings.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Coding::width));
}

class CodedSource final : public RowSource {
 public:
  CodedSource(std::vector<Coding> codings, Rows rows, Clip clip)
      : codings_(std::move(codings)), rows_(std::move(rows)), clip_(clip) {
    facts_ = {.count = rows_.count(), .width = total_width(codings_)};
  }

  // The row is read into the end of `out`, where each cell is taken before the coding reaches it.
  void read(std::size_t row, std::span<float> out) const override {
    const auto cells = out.last(codings_.size());
    rows_.read(row, cells);
    float* slots = out.data();
    for (std::size_t j = 0; j < codings_.size(); slots += codings_[j++].width()) {
      const float x = cells[j];
      std::fill_n(slots, codings_[j].width(), 0.0F);
      code(codings_[j], x, clip_, slots);
    }
  }

 private:
  std::vector<Coding> codings_;
  Rows rows_;
  Clip clip_;
};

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

}  // namespace

std::vector<Coding> fit_codings(const Rows& rows, const std::vector<Column>& columns, std::size_t bins) {
  const Matrix cells = rows.to_matrix();
  std::vector<Coding> codings;
  std::vector<float> values(cells.rows());
  for (std::size_t j = 0; j < cells.cols(); ++j) {
    if (!columns.empty() && columns[j].is_categorical()) {
      codings.push_back({.classes = std::max<std::size_t>(columns[j].categories.size(), 1)});
      continue;
    }
    for (std::size_t i = 0; i < cells.rows(); ++i) values[i] = cells(i, j);
    codings.push_back(fit_number(values, std::max<std::size_t>(bins, 1)));
  }
  if (total_width(codings) > max_inputs) {
    throw InputError(fmt::format(
        "the columns of {} make {} bins and categories, past the limit of {}. Use fewer bins or columns.",
        rows.name(), total_width(codings), max_inputs));
  }
  return codings;
}

Rows coded_rows(std::vector<Coding> codings, const Rows& rows, Clip clip) {
  return Rows(std::make_shared<CodedSource>(std::move(codings), rows, clip), rows.name());
}

Matrix decoded_rows(const std::vector<Coding>& codings, const Matrix& outputs) {
  return by_coding(codings, outputs, [](const Coding& coding, std::span<const float> slots) {
    if (!coding.is_number()) return static_cast<float>(std::ranges::max_element(slots) - slots.begin());
    return std::min(std::max(coding.mean + coding.spread * slots[0], coding.lows.front()),
                    coding.highs.back());
  });
}

Matrix weights_by_column(const std::vector<Coding>& codings, const Matrix& weights) {
  return by_coding(codings, weights, [](const Coding& coding, std::span<const float> slots) {
    if (!coding.is_number()) return std::ranges::max(slots) - std::ranges::min(slots);
    const float extent = coding.highs.back() - coding.lows.front();
    return slots[0] / coding.spread + (extent > 0 ? (slots.back() - slots[1]) / extent : 0);
  });
}

}  // namespace cda
