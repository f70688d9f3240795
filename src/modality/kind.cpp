#include "modality/kind.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/moments.h"
#include "data/sampling.h"
#include "modality/presets.h"

namespace cda {
namespace {

constexpr std::size_t glanced_rows = 200;
constexpr std::size_t least_dense_counts = 100;  // Fewer columns of whole numbers are a table.
constexpr double least_mean_of_ink = 40;

bool in_pixel_range(const ValueRange& range) {
  return range.min >= 0 && range.max <= (range.whole ? 255 : 1);
}

/// No column varies thirty times as much as the median one.
bool share_a_scale(const Rows& rows) {
  std::vector<double> variations(rows.width());
  std::vector<float> previous;
  glance_at(rows, [&](std::span<const float> row) {
    for (std::size_t j = 0; j < previous.size(); ++j) variations[j] += std::abs(double{row[j]} - previous[j]);
    previous.assign(row.begin(), row.end());
  });
  std::erase(variations, 0);
  std::ranges::sort(variations);
  return variations.empty() || variations.back() <= 30 * variations[variations.size() / 2];
}

/// In a square picture, a pixel is more like the one below it than like one half a line away.
bool folds_into_a_square(const Rows& rows) {
  const std::optional<ImageShape> square = square_of(rows.width());
  if (!square) return false;
  const auto difference_at = [&](std::size_t lag) {
    double sum = 0;
    glance_at(rows, [&](std::span<const float> row) {
      for (std::size_t j = lag; j < row.size(); ++j) sum += std::abs(row[j] - row[j - lag]);
    });
    return sum / static_cast<double>(rows.width() - lag);
  };
  const auto has_lines = [&](std::size_t step) {
    return difference_at(step * square->width) < 0.8 * difference_at(step * (square->width / 2));
  };
  return has_lines(1) || has_lines(square->channels);
}

/// For whole numbers that are not negative. Counts are mostly 0, or else have a long tail and vary at least
/// as a Poisson variable does, unlike ratings, flags and years. Pictures are bright where they are not black.
bool are_dense_counts(const Rows& rows) {
  ColumnMoments moments(rows.width());
  double cells = 0;
  double zeros = 0;
  double sum = 0;
  glance_at(rows, [&](std::span<const float> row) {
    moments.add(row);
    cells += static_cast<double>(row.size());
    zeros += static_cast<double>(std::ranges::count(row, 0.0F));
    sum = std::accumulate(row.begin(), row.end(), sum);
  });
  const ValueRange range = rows.range();
  if ((in_pixel_range(range) && sum >= least_mean_of_ink * (cells - zeros)) || folds_into_a_square(rows))
    return false;
  if (zeros > cells / 2) return true;
  const Matrix means = moments.means();
  std::size_t too_even = 0;
  for (std::size_t j = 0; j < rows.width(); ++j)
    too_even += moments.mean_variance(j, 1) < 0.6 * means(0, j) ? 1 : 0;
  return range.max >= 5 && sum < 0.4 * range.max * cells && 10 * too_even <= rows.width();
}

/// The values come back as multiples of their least, which is mostly that of a count of 1.
bool is_log_of_counts(std::span<const float> values, double base) {
  const double unit = std::expm1(std::ranges::min(values) * base);
  return std::ranges::all_of(values, [&](float value) {
    const double count = std::expm1(value * base) / unit;
    return count > 10.5 || std::abs(count - std::round(count)) < 0.01 * count;
  });
}

}  // namespace

void glance_at(const Rows& rows, const std::function<void(std::span<const float>)>& visit) {
  const Rows some = evenly_spaced(rows, glanced_rows);
  std::vector<float> row(rows.width());
  for (std::size_t i = 0; i < some.count(); ++i) {
    some.read(i, row);
    std::ranges::replace_if(
        row, [](float x) { return std::isnan(x); }, 0.0F);
    visit(row);
  }
}

DataKind kind_of(const Rows& rows) {
  if (std::ranges::any_of(rows.source().columns(), &Column::is_categorical)) return DataKind::numbers;
  const ValueRange range = rows.range();
  if (range.whole && range.min >= 0 && !rows.image()) {
    if (rows.source().facts().is_sparse) return DataKind::counts;
    if (rows.width() >= least_dense_counts && range.max > 1 && are_dense_counts(rows))
      return DataKind::counts;
  }
  return (rows.image() || in_pixel_range(range)) && share_a_scale(rows) ? DataKind::pixels
                                                                        : DataKind::numbers;
}

std::optional<ImageShape> square_of(std::size_t width) {
  for (const std::size_t channels : {1, 3}) {
    const std::size_t pixels = width / channels;
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(pixels)));
    if (side >= 8 && side * side * channels == width) return ImageShape{side, side, channels, channels > 1};
  }
  return std::nullopt;
}

bool are_logs_of_counts(const Rows& rows) {
  if (rows.range().whole) return false;
  int balance = 0;
  glance_at(rows, [&](std::span<const float> row) {
    std::vector<float> values;
    std::ranges::copy_if(row, std::back_inserter(values), [](float x) { return x > 0; });
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.size() < 2) return;
    const auto fits = [&](double base) {
      return std::expm1(values[1] * base) < 4.5 * std::expm1(values[0] * base) &&
             is_log_of_counts(values, base);
    };
    balance += fits(1) || fits(std::numbers::ln2) || fits(std::numbers::ln10) ? 1 : -1;
  });
  return balance > 0;
}

DataSummary summary_of(const Rows& rows) {
  std::vector<double> totals{0};
  glance_at(rows, [&](std::span<const float> row) {
    totals.push_back(std::accumulate(row.begin(), row.end(), 0.0));
  });
  std::ranges::sort(totals);
  const DataKind kind = kind_of(rows);
  return {.rows = rows.count(),
          .width = rows.width(),
          .are_images = rows.image() && kind == DataKind::pixels,
          .are_pixels = kind == DataKind::pixels,
          .are_counts = kind == DataKind::counts,
          .are_cells = rows.cells() != nullptr && rows.range().min >= 0 && !are_logs_of_counts(rows),
          .have_categories = std::ranges::any_of(rows.source().columns(), &Column::is_categorical),
          .have_gaps = rows.range().has_gaps,
          .typical_total = totals[totals.size() / 2]};
}

}  // namespace cda
