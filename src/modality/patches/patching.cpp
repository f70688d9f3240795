#include "modality/patches/patching.h"

#include <cmath>
#include <numbers>
#include <numeric>

namespace cda {

Patching::Patching(std::size_t side, std::size_t channels, bool has_flags)
    : side_(side), channels_(channels), has_flags_(has_flags) {
  for (std::size_t k = 0; k < 8 * area(); ++k) {
    const std::size_t turn = k / area();
    std::size_t y = k % area() / side;
    std::size_t x = k % side;
    if ((turn & 1) != 0) x = side - 1 - x;
    if ((turn & 2) != 0) y = side - 1 - y;
    if ((turn & 4) != 0) std::swap(y, x);
    cells_.push_back({static_cast<std::uint16_t>(y), static_cast<std::uint16_t>(x)});
  }
  const auto hann = [=](std::size_t i) {
    return std::pow(std::sin(std::numbers::pi * static_cast<double>(i + 1) / static_cast<double>(side + 1)),
                    2);
  };
  for (const auto [y, x] : cells(0)) window_.push_back(static_cast<float>(hann(y) * hann(x)));
}

void Patching::gather(std::span<const Matrix> planes, const Patch& patch, float* row) const {
  for (const Matrix& plane : planes) {
    const float* corner = &plane(patch.top, patch.left);
    for (const auto [y, x] : cells(patch.turn)) *row++ = corner[y * plane.cols() + x];
  }
}

void Patching::normalise(std::span<float> row) const {
  for (std::size_t c = 0; c < channels_; ++c) {
    const auto values = row.subspan(c * area(), area());
    const float mean = std::reduce(values.begin(), values.end()) / static_cast<float>(area());
    for (float& value : values) value -= mean;
  }
  const auto values = row.first(outputs());
  const float squares = std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0F);
  const float factor = 1 / std::sqrt(1 + squares / static_cast<float>(8 * outputs()));
  for (float& value : values) value *= factor;
  row.back() = 4 * (1 - factor);
}

void Patching::add_shrinkage(std::span<const float> row, float sign, std::span<float> values) const {
  const float factor = has_flags_ ? 0 : sign * (1 - row.back() / 4);
  for (std::size_t k = 0; k < values.size(); ++k) values[k] -= factor * row[k];
}

void Patching::blend(const float* outputs, const Patch& patch, std::span<Matrix> sums,
                     Matrix& weights) const {
  for (std::size_t k = 0; const auto [y, x] : cells(patch.turn)) {
    for (std::size_t c = 0; c < channels_; ++c)
      sums[c](patch.top + y, patch.left + x) += window_[k] * outputs[c * area() + k];
    weights(patch.top + y, patch.left + x) += window_[k++];
  }
}

}  // namespace cda
