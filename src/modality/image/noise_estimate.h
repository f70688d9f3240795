#pragma once

// What noise an image has, judged from neighbouring pixels. Black is 0 and white is 1.

#include <cmath>
#include <numbers>
#include <optional>
#include <span>

#include "cda/matrix.h"
#include "cda/rows.h"

namespace cda {

/// Each pixel gets Gaussian noise and is perhaps clipped; then some are lost to black or to white.
struct ImageNoise {
  float sigma = 0;
  float lost_to_black = 0;  ///< A share of the pixels.
  float lost_to_white = 0;

  float kept() const { return 1 - lost_to_black - lost_to_white; }
};

ImageNoise estimate_noise(std::span<const float> image, const ImageShape& shape, std::optional<float> sigma);

/// Whether such estimates hold for data with these principal axes: its neighbouring pixels are alike.
bool is_smooth(const Matrix& axes, const ImageShape& shape);

/// The chance that a standard normal value exceeds `z`.
inline float normal_tail(float z) {
  return std::erfc(z / std::numbers::sqrt2_v<float>) / 2;
}

}  // namespace cda
