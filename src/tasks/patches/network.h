#pragma once

#include <functional>
#include <memory>

#include "cda/patches.h"
#include "engine/engine.h"
#include "modality/patches/patching.h"

namespace cda {

/// Both networks give the change that a patch needs.
enum class PatchTask { denoise, inpaint };

Patching patching_of(const PatchModel& model, PatchTask task);
Network network_of(const PatchModel& model, PatchTask task);

/// Throws InputError unless the sizes are within the limits.
void validate(const PatchModel& model);

/// A trained network, run over planes.
class PatchPredictor {
 public:
  /// It takes a patch at every `step`th pixel.
  PatchPredictor(const PatchModel& model, PatchTask task, std::size_t step);

  /// `planes` with the blend of each patch's change. With `lost` flags, only patches that have some are run.
  /// Several threads may call it.
  Planes improved(Planes planes, const Matrix& lost = {}) const;

 private:
  std::vector<Patch> patches_of(const Matrix& plane, const Matrix& lost) const;
  void improve(std::span<Matrix> planes, const Matrix& lost, std::span<const Patch> patches) const;

  Patching patching_;
  std::size_t step_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace cda
