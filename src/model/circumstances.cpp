#include <algorithm>
#include <cmath>

#include "model/config.h"

namespace cda {
namespace {

/// What some evenly spaced rows show.
struct Glance {
  std::vector<double> variations;  ///< The summed steps between rows, for each column that varies; sorted.
  double share_of_zeros = 0;
  double median_total = 0;
};

Glance glance_at(const Rows& rows) {
  const std::size_t count = std::min<std::size_t>(rows.count(), 200);
  std::vector<float> row(rows.width());
  std::vector<float> previous(rows.width());
  std::vector<double> totals{0};
  Glance glance{std::vector<double>(rows.width())};
  for (std::size_t i = 0; i < count; ++i, row.swap(previous)) {
    rows.read(i * rows.count() / count, row);
    std::ranges::replace_if(
        row, [](float x) { return std::isnan(x); }, 0.0F);
    totals.push_back(std::accumulate(row.begin(), row.end(), 0.0));
    glance.share_of_zeros +=
        static_cast<double>(std::ranges::count(row, 0.0F)) / static_cast<double>(count * row.size());
    for (std::size_t j = 0; i > 0 && j < row.size(); ++j) {
      glance.variations[j] += std::abs(static_cast<double>(row[j]) - previous[j]);
    }
  }
  std::erase(glance.variations, 0);
  std::ranges::sort(glance.variations);
  std::ranges::sort(totals);
  glance.median_total = totals[totals.size() / 2];
  return glance;
}

bool in_pixel_range(const ValueRange& range) {
  return range.min >= 0 && range.max <= (range.whole ? 255 : 1);
}

/// Flat rows of pixels are most often square: grey, or three colour planes as in CIFAR-10.
std::optional<ImageShape> square_of(std::size_t width) {
  for (const std::size_t channels : {1, 3}) {
    const std::size_t pixels = width / channels;
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(pixels)));
    if (side >= 8 && side * side * channels == width) return ImageShape{side, side, channels, channels > 1};
  }
  return std::nullopt;
}

}  // namespace

Circumstances Circumstances::of(const Rows& rows) {
  const Glance glance = glance_at(rows);
  const ValueRange range = rows.range();
  const std::vector<double>& variations = glance.variations;
  const bool share_a_scale =
      variations.empty() || variations.back() <= 30 * variations[variations.size() / 2];
  const bool could_be_pictures = rows.image() || (in_pixel_range(range) && square_of(rows.width()));
  const bool is_sparse = rows.source().facts().is_sparse;
  const bool are_dense_counts =
      !could_be_pictures && range.whole && range.max > 1 && glance.share_of_zeros > 0.5;

  Circumstances data{.rows = rows.count(),
                     .width = rows.width(),
                     .have_gaps = range.has_gaps,
                     .typical_total = glance.median_total};
  data.have_categories = std::ranges::any_of(rows.source().columns(), &Column::is_categorical);
  data.are_counts = range.min >= 0 && (is_sparse || are_dense_counts) &&
                    (rows.width() >= 100 || (is_sparse && range.whole));
  data.are_pixels =
      !data.are_counts && !data.have_categories && (rows.image() || in_pixel_range(range)) && share_a_scale;
  data.are_images = rows.image() && data.are_pixels;
  return data;
}

std::optional<ImageShape> image_of(const Rows& rows) {
  return rows.image() || !Circumstances::of(rows).are_pixels ? rows.image() : square_of(rows.width());
}

}  // namespace cda
