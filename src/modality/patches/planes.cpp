#include "modality/patches/planes.h"

#include <cmath>

#include "core/chunks.h"
#include "core/product.h"

namespace cda {
namespace {

void rotate_colours(Planes& planes, bool is_back) {
  for (std::size_t k = 0; planes.size() == 3 && k < planes[0].values().size(); ++k) {
    const std::array pixel{planes[0].data()[k], planes[1].data()[k], planes[2].data()[k]};
    for (std::size_t i = 0; i < 3; ++i) {
      float sum = 0;
      for (std::size_t j = 0; j < 3; ++j)
        sum += (is_back ? opponent_axes[j][i] : opponent_axes[i][j]) * pixel[j];
      planes[i].data()[k] = sum;
    }
  }
}

/// The mean of 2 · radius + 1 lines around each.
Matrix running_mean(const Matrix& plane, std::size_t radius) {
  Matrix means(plane.rows(), plane.cols());
  const float share = 1 / static_cast<float>(2 * radius + 1);
  for (std::size_t y = 0; y < plane.rows(); ++y) {
    for (std::size_t i = y; i <= y + 2 * radius; ++i) {
      std::ranges::transform(means.row(y), plane.row(mirrored(i, radius, plane.rows())), means.row(y).begin(),
                             [=](float sum, float value) { return sum + share * value; });
    }
  }
  return means;
}

}  // namespace

std::size_t mirrored(std::size_t i, std::size_t margin, std::size_t size) {
  const std::size_t period = std::max<std::size_t>(2 * size - 2, 1);
  const std::size_t at = (i < margin ? margin - i : i - margin) % period;
  return at < size ? at : period - at;
}

Planes cut(const Raster& picture, const Window& window, std::size_t margin) {
  Planes planes(picture.channels, Matrix(window.height + 2 * margin, window.width + 2 * margin));
  std::vector<std::size_t> columns(planes[0].cols());
  for (std::size_t x = 0; x < columns.size(); ++x)
    columns[x] = mirrored(window.left + x, margin, picture.width);
  for (std::size_t y = 0; y < planes[0].rows(); ++y) {
    const std::size_t start = mirrored(window.top + y, margin, picture.height) * picture.width;
    for (std::size_t c = 0; c < planes.size(); ++c) {
      for (std::size_t x = 0; x < columns.size(); ++x)
        planes[c](y, x) = picture.values[(start + columns[x]) * planes.size() + c];
    }
  }
  return planes;
}

std::pair<float, float> range_of(const Raster& picture) {
  std::pair<float, float> range{INFINITY, -INFINITY};
  for (const float value : picture.values)
    range = {std::min(range.first, value), std::max(range.second, value)};
  return range;
}

std::vector<Window> tiles_of(std::size_t height, std::size_t width, std::size_t side) {
  const std::size_t down = divide_up(height, side);
  const std::size_t across = divide_up(width, side);
  std::vector<Window> tiles;
  for (std::size_t i = 0; i < down; ++i) {
    for (std::size_t j = 0; j < across; ++j) {
      const std::size_t top = part_start(height, down, i);
      const std::size_t left = part_start(width, across, j);
      tiles.push_back(
          {top, left, part_start(height, down, i + 1) - top, part_start(width, across, j + 1) - left});
    }
  }
  return tiles;
}

void to_opponent_colours(Planes& planes) {
  rotate_colours(planes, false);
}

void from_opponent_colours(Planes& planes) {
  rotate_colours(planes, true);
}

Matrix blurred(Matrix plane, std::size_t radius) {
  for (int axis = 0; axis < 2; ++axis)
    plane = copy_of(transposed(running_mean(running_mean(plane, radius), radius)));
  return plane;
}

}  // namespace cda
