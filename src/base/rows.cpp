#include "cda/rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cda/error.h"

namespace cda {
namespace {

constexpr std::size_t max_channels = 4;

ValueRange scan(std::span<const std::uint8_t> values, std::size_t /*width*/, const std::string& /*name*/) {
  std::uint8_t min = values[0];
  std::uint8_t max = values[0];
  for (const std::uint8_t value : values) {
    min = std::min(min, value);
    max = std::max(max, value);
  }
  return {static_cast<float>(min), static_cast<float>(max), true};
}

ValueRange scan(std::span<const float> values, std::size_t width, const std::string& name) {
  ValueRange range{values[0], values[0], true};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const float value = values[i];
    if (!std::isfinite(value)) {
      throw InputError(
          fmt::format("{} has {} at row {}, column {} (counted from 1). Replace that value or drop the row.",
                      name, std::isnan(value) ? "NaN" : "infinity, or a number too large for float32,",
                      i / width + 1, i % width + 1));
    }
    range = {std::min(range.min, value), std::max(range.max, value),
             range.whole && value == std::trunc(value)};
  }
  return range;
}

}  // namespace

std::optional<ImageShape> ImageShape::of(std::span<const std::size_t> dimensions) {
  const auto& d = dimensions;
  if (d.size() == 2) return ImageShape{d[0], d[1]};
  if (d.size() == 3 && d[2] <= max_channels) return ImageShape{d[0], d[1], d[2], false};
  if (d.size() == 3 && d[0] <= max_channels) return ImageShape{d[1], d[2], d[0], true};
  return std::nullopt;
}

Rows::Rows(Values values, std::size_t width, std::shared_ptr<const void> owner, std::string name,
           std::optional<ImageShape> image)
    : values_(values), width_(width), owner_(std::move(owner)), name_(std::move(name)), image_(image) {
  std::visit(
      [&](auto stored) {
        if (stored.empty() || width == 0) {
          throw InputError(fmt::format("{} holds no values. Give at least one row and one column.", name_));
        }
        if (stored.size() % width != 0) {
          throw InputError(fmt::format("{} has {} values, which do not make whole rows of {}.", name_,
                                       stored.size(), width));
        }
        stored_count_ = stored.size() / width;
        range_ = scan(stored, width, name_);
      },
      values_);
}

Rows::Rows(Matrix matrix, std::string name, std::optional<ImageShape> image)
    : Rows(std::make_shared<const Matrix>(std::move(matrix)), std::move(name), image) {}

Rows::Rows(const std::shared_ptr<const Matrix>& matrix, std::string name, std::optional<ImageShape> image)
    : Rows(matrix->values(), matrix->cols(), matrix, std::move(name), image) {}

void Rows::read(std::size_t first, std::span<float> out) const {
  std::visit(
      [&, divisor = divisor_](auto stored) {
        for (std::size_t i = 0; i < out.size() / width_; ++i) {
          const auto row =
              stored.subspan((selection_ ? (*selection_)[first + i] : first + i) * width_, width_);
          if (divisor == 1) {
            std::copy(row.begin(), row.end(), &out[i * width_]);
          } else {
            std::transform(row.begin(), row.end(), &out[i * width_], [=](float x) { return x / divisor; });
          }
        }
      },
      values_);
}

Matrix Rows::to_matrix() const {
  Matrix matrix(count(), width_);
  read(0, matrix.values());
  return matrix;
}

Rows Rows::select(std::vector<std::size_t> indices) const {
  for (std::size_t& index : indices) {
    if (index >= count()) {
      throw InputError(fmt::format("{} has {} rows, so index {} is past its end.", name_, count(), index));
    }
    if (selection_) index = (*selection_)[index];
  }
  Rows selected = *this;
  selected.selection_ = std::make_shared<const std::vector<std::size_t>>(std::move(indices));
  return selected;
}

Rows Rows::followed_by(const Rows& more) const {
  if (more.width_ != width_) {
    throw InputError(
        fmt::format("{} has {} columns, but {} has {}.", more.name_, more.width_, name_, width_));
  }
  const auto joined = [&]<class T>(T /*type*/) {
    const auto values = std::make_shared<std::vector<T>>((count() + more.count()) * width_);
    std::vector<float> row(width_);
    for (std::size_t i = 0; i < count() + more.count(); ++i) {
      i < count() ? read(i, row) : more.read(i - count(), row);
      std::ranges::copy(row, &(*values)[i * width_]);
    }
    return Rows(std::span<const T>(*values), width_, values, name_, image_);
  };
  const bool are_bytes = holds_bytes() && more.holds_bytes() && divisor_ == 1 && more.divisor_ == 1;
  return are_bytes ? joined(std::uint8_t{}) : joined(float{});
}

Rows Rows::divided_by(float divisor) const {
  Rows divided = *this;
  divided.divisor_ *= divisor;
  return divided;
}

}  // namespace cda
