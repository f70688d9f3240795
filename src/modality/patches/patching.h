#pragma once

// The way from planes to a network's rows, and back.

#include <cstdint>
#include <span>
#include <vector>

#include "modality/patches/planes.h"

namespace cda {

/// Where a patch lies, and which of its eight flips and turns is meant.
struct Patch {
  std::size_t top = 0;
  std::size_t left = 0;
  std::size_t turn = 0;
};

/// A row holds the patch of each of `channels` planes, then that of any flags, then one number for contrast.
class Patching {
 public:
  Patching(std::size_t side, std::size_t channels, bool has_flags);

  std::size_t side() const { return side_; }
  std::size_t channels() const { return channels_; }
  std::size_t area() const { return side_ * side_; }
  std::size_t outputs() const { return channels_ * area(); }
  std::size_t inputs() const { return outputs() + (has_flags_ ? area() : 0) + 1; }

  /// Copies the patch of each plane in turn.
  void gather(std::span<const Matrix> planes, const Patch& patch, float* row) const;

  /// Takes each channel's mean off, and tames a strong contrast:  x / s,  with s = √(1 + mean(x²) / 8).
  /// The network thus never sees values far beyond those that it learnt from. It is told s, as 4 (1 − 1 / s).
  void normalise(std::span<float> row) const;

  /// A denoiser's change is its output plus −x / s², for a normalised `row` of x / s. So a flat patch needs
  /// no output to be smoothed, nor a vivid one to stay. This adds `sign` times that term to `values`.
  void add_shrinkage(std::span<const float> row, float sign, std::span<float> values) const;

  /// Adds the network's outputs to `sums` under a smooth window, and the window to `weights`.
  void blend(const float* outputs, const Patch& patch, std::span<Matrix> sums, Matrix& weights) const;

 private:
  struct Cell {
    std::uint16_t y = 0;
    std::uint16_t x = 0;
  };
  std::span<const Cell> cells(std::size_t turn) const {
    return std::span(cells_).subspan(turn * area(), area());
  }

  std::size_t side_;
  std::size_t channels_;
  bool has_flags_;
  std::vector<Cell> cells_;
  std::vector<float> window_;
};

}  // namespace cda
