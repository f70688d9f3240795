#pragma once

// What the commands do with pictures of any size.

#include <filesystem>
#include <optional>

#include "cda/patches.h"
#include "command.h"

namespace cda::cli {

/// Pictures, and a model that is loaded or trained only once the outputs are known to be writable.
struct PictureWork {
  Pictures pictures;
  std::function<PatchModel(const PatchJob&)> model_for;
};

Outcome denoise_pictures(const PictureWork& work, const std::filesystem::path& output,
                         std::optional<double> sigma, const std::string& targets, const Context& context);

Outcome inpaint_pictures(const PictureWork& work, const std::filesystem::path& output,
                         const std::string& masks, const Context& context);

/// `maps` may be empty.
Outcome inspect_pictures(const PictureWork& work, const std::filesystem::path& output,
                         const std::filesystem::path& maps, const Context& context);

Json patch_json(const PatchModel& model);

}  // namespace cda::cli
