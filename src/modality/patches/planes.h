#pragma once

#include <array>
#include <vector>

#include "cda/matrix.h"
#include "cda/raster.h"

namespace cda {

/// A part of a picture, with a matrix for each channel.
using Planes = std::vector<Matrix>;

struct Window {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t height = 0;
  std::size_t width = 0;
};

/// Where i − margin lies in a line that is mirrored at both ends.
std::size_t mirrored(std::size_t i, std::size_t margin, std::size_t size);

/// The window with a margin on all sides, mirrored at the picture's edges.
Planes cut(const Raster& picture, const Window& window, std::size_t margin = 0);

/// The least and the greatest value that is not lost.
std::pair<float, float> range_of(const Raster& picture);

/// Covers a picture with windows of nearly equal sizes, whose sides are at most `side`.
std::vector<Window> tiles_of(std::size_t height, std::size_t width, std::size_t side);

constexpr std::array<std::array<float, 3>, 3> opponent_axes{{{0.57735027F, 0.57735027F, 0.57735027F},
                                                             {0.70710678F, 0, -0.70710678F},
                                                             {0.40824829F, -0.81649658F, 0.40824829F}}};

/// Turns RGB into brightness and two differences, or back. It is a rotation, so white noise stays white.
void to_opponent_colours(Planes& planes);
void from_opponent_colours(Planes& planes);

/// Close to a Gaussian blur whose variance is radius · (radius + 1) · 2 / 3.
Matrix blurred(Matrix plane, std::size_t radius);

}  // namespace cda
