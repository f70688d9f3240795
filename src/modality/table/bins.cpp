#include "modality/table/bins.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "cda/error.h"
#include "data/bounds.h"
#include "data/privacy.h"

namespace cda {
namespace {

constexpr std::size_t max_inputs = 100'000;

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

using Shares = std::span<const float>;

/// A wide bin is a tail, whose values crowd at the end that faces the mean.
double centre_of(const Coding& coding, std::size_t bin) {
  const double low = coding.lows[bin];
  const double high = coding.highs[bin];
  const double depth = std::min((high - low) / 2, 0.5 * coding.spread);
  return low > coding.mean ? low + depth : high < coding.mean ? high - depth : (low + high) / 2;
}

/// The value and the bins err in different ways:  x = (1 − w) value + w Σ p_k centre_k.
/// w is a half, or less where the bins are few and wide.
double estimate(const Coding& coding, float value, Shares bins) {
  double expectation = 0;
  for (std::size_t k = 0; k < bins.size(); ++k) expectation += bins[k] * centre_of(coding, k);
  const double weight =
      coding.lows == coding.highs ? 0.5 : std::min(0.5, static_cast<double>(bins.size() - 1) / 30);
  return std::lerp(coding.mean + static_cast<double>(coding.spread) * value, expectation, weight);
}

std::size_t pick(Shares shares, float u) {
  u *= std::reduce(shares.begin(), shares.end());
  std::size_t k = 0;
  for (; k + 1 < shares.size() && u >= shares[k]; ++k) u -= shares[k];
  return k;
}

/// A bin by its probability, and in it a logistic variable that has the estimate's mean and the bins'
/// variance.
double draw_number(const Coding& coding, double mean, Shares bins, Key key) {
  double variance = 0;
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const double width = static_cast<double>(coding.highs[k]) - coding.lows[k];
    variance += bins[k] * (std::pow(centre_of(coding, k) - mean, 2) + width * width / 12);
  }
  const double deviation = std::min<double>(std::sqrt(variance), coding.spread);
  const double scale = deviation * std::numbers::sqrt3 / std::numbers::pi;
  const std::size_t bin = pick(bins, key.uniform(0));
  const double low = coding.lows[bin];
  const double high = coding.highs[bin];
  if (low == high) return low;
  const auto share_below = [&](double x) { return 1 / (1 + std::exp((mean - x) / scale)); };
  const double margin = coding.whole ? 0.5 : 0;  // Rounding would halve the ends' chances.
  const double p = std::lerp(share_below(low - margin), share_below(high + margin), double{key.uniform(1)});
  return std::clamp(mean + scale * std::log(p / (1 - p)), low, high);
}

}  // namespace

ColumnCoding fit_codings(const Rows& rows, std::size_t bins) {
  const std::vector<Column> columns = rows.source().columns();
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
  ColumnCoding coding(std::move(codings));
  if (coding.output_width() > max_inputs) {
    throw InputError(fmt::format(
        "the columns of {} make {} bins and categories, past the limit of {}. Use fewer bins or columns.",
        rows.name(), coding.output_width(), max_inputs));
  }
  return coding;
}

float cell_from(const Coding& coding, std::span<const float> means, std::optional<Key> key) {
  if (!coding.is_number())
    return static_cast<float>(key ? pick(means, key->uniform(0))
                                  : std::ranges::max_element(means) - means.begin());
  double x = estimate(coding, means[0], means.subspan(1));
  if (key) x = draw_number(coding, x, means.subspan(1), *key);
  x = std::min<double>(std::max<double>(x, coding.lows.front()), coding.highs.back());
  return static_cast<float>(coding.whole ? std::round(x) + 0.0 : x);  // Adding 0 mends −0.
}

}  // namespace cda
