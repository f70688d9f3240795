#pragma once

// The rows that the networks learn from, cut from crops as they are needed.

#include <cstdint>

#include "engine/engine.h"
#include "modality/patches/patching.h"

namespace cda {

/// Planes, and the change that they need.
struct Lesson {
  Planes planes;
  Planes changes;  ///< NaN where it is unknown.
  Matrix lost;     ///< Flags, for the inpainter.
};

/// `count` random patches of the lessons, with their changes as targets.
Examples examples_with_targets(std::vector<Lesson> lessons, const Patching& patching, std::size_t count,
                               std::uint64_t seed);

/// The same from planes alone, whose noise has a variance of 1. Rows 2k and 2k + 1 belong in one batch.
Examples recorrupted_examples(std::vector<Lesson> lessons, const Patching& patching, std::size_t count,
                              std::uint64_t seed);

}  // namespace cda
