#pragma once

#include "cda/patches.h"
#include "modality/patches/texture.h"
#include "tasks/patches/examples.h"

namespace cda {

/// What each part of a model learns from. It covers at most a few megapixels, however large the pictures are.
struct Lessons {
  std::vector<Lesson> denoising;
  float paired_sigma = 0;
  std::vector<Lesson> inpainting;
  std::vector<TextureCrop> textures;
  std::size_t pixels = 0;
};

/// Reads each picture at most once.
Lessons lessons_for(const PatchJob& job, const PatchModel& model, const Context& context);

}  // namespace cda
