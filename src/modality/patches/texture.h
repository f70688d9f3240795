#pragma once

// A pixel's surroundings are summed up by a few statistics, and a defect is where those are far from any
// that good pictures have.

#include <cstdint>

#include "cda/patches.h"
#include "modality/patches/planes.h"

namespace cda {

/// The context that a pixel's statistics need on each side.
constexpr std::size_t texture_margin = 32;

/// A part of a good picture, with that margin.
struct TextureCrop {
  Planes planes;
  std::size_t picture = 0;  ///< They count up from 0.
};

Texture fit_texture(const std::vector<TextureCrop>& crops, std::uint64_t seed);

/// Each pixel's distance from good texture, where a good block's greatest is about 1.
Matrix distances_from(const Texture& texture, const Planes& planes);

/// How often the greatest distance among so many good pixels is at least `distance`.
double p_value_of(const Texture& texture, float distance, std::size_t pixels);

std::size_t texture_statistics(std::size_t channels);

}  // namespace cda
