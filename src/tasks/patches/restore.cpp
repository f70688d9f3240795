// A trained model's three jobs, each tile by tile.

#include <fmt/format.h>

#include <cmath>

#include "cda/error.h"
#include "core/threads.h"
#include "modality/patches/damage.h"
#include "modality/patches/similar_patches.h"
#include "modality/patches/stabiliser.h"
#include "modality/patches/texture.h"
#include "tasks/patches/network.h"
#include "tasks/patches/whole.h"

namespace cda {
namespace {

/// Between patches. More of them gain little, so a large picture gets fewer.
std::size_t patch_step(const Raster& picture) {
  return picture.pixels() > 4'000'000 ? 3 : 2;
}

void require_channels(const PatchModel& model, const Raster& picture) {
  if (picture.channels < model.channels)
    throw InputError(fmt::format(
        "'{}' is grey, but the model learnt from colour. Train one on grey pictures.", picture.file));
}

/// For a job in which values are compared with training's. Floats of either size share their units.
void require_depth(const PatchModel& model, const Raster& picture) {
  if (std::min(picture.depth, Depth::float32) == std::min(model.depth, Depth::float32)) return;
  throw InputError(fmt::format("'{}' holds {}, but the model learnt from {}. Bring both to one depth.",
                               picture.file, to_string(picture.depth), to_string(model.depth)));
}

/// The values alone, smoothly filled. Filling `picture` itself for a while spares the memory of a copy.
Raster filled_copy(Raster& picture) {
  std::vector<bool> is_lost(picture.values.size());
  for (std::size_t k = 0; k < is_lost.size(); ++k) is_lost[k] = std::isnan(picture.values[k]);
  picture = smoothly_filled(std::move(picture));
  Raster copy{picture.height, picture.width, picture.channels, picture.depth, picture.values};
  for (std::size_t k = 0; k < is_lost.size(); ++k) picture.values[k] = is_lost[k] ? NAN : picture.values[k];
  return copy;
}

Planes stabilised(const Raster& picture, const Window& tile, std::size_t margin, const PictureNoise& noise) {
  Planes planes = cut(picture, tile, margin);
  stabilise(planes, noise);
  return planes;
}

}  // namespace

void require_suited(const PatchModel& model, const Pictures& pictures) {
  for (const Raster& header : pictures.headers) require_channels(model, header);
}

// The filter of similar patches assumes white noise, which pairs need not have.
Raster denoise(const PatchModel& model, Raster picture, const PictureNoise& noise, const Context& context) {
  const ThreadLimit limit(context.threads);
  require_usable(picture);
  require_channels(model, picture);
  const bool is_paired = model.paired_sigma > 0;
  if (is_paired) require_depth(model, picture);
  const PictureNoise level = is_paired ? gaussian_noise(model.paired_sigma, picture.channels) : noise;
  if (level.sigma == 0) return picture;
  if (level.channels.size() != picture.channels) throw InputError("the noise is not that of this picture.");
  const PatchPredictor network(model, PatchTask::denoise, patch_step(picture));
  const Raster noisy = filled_copy(picture);
  const std::size_t margin = model.side + 8;
  map_tiles(picture, margin, "denoising", context, [&](const Window& tile) {
    const Planes planes = stabilised(noisy, tile, margin, level);
    Planes clean = network.improved(planes);
    if (!is_paired) clean = filter_similar_patches(planes, clean, margin);
    destabilise(clean, level);
    const Planes given = cut(picture, tile);
    for (std::size_t c = 0; c < given.size(); ++c) {
      for (std::size_t k = 0; k < tile.height * tile.width; ++k) {
        if (std::isnan(given[c].data()[k])) clean[c](margin + k / tile.width, margin + k % tile.width) = NAN;
      }
    }
    return clean;
  });
  return picture;
}

Pictures masked(const Pictures& pictures, const Pictures& masks) {
  const auto mask_of = [count = masks.count()](std::size_t i) { return count == 1 ? 0 : i; };
  if (masks.count() != 1 && masks.count() != pictures.count()) {
    throw InputError(fmt::format("{} has {} masks for {} pictures. Give one for all, or one for each.",
                                 masks.name, masks.count(), pictures.count()));
  }
  for (std::size_t i = 0; i < pictures.count(); ++i) {
    const Raster& picture = pictures.headers[i];
    const Raster& mask = masks.headers[mask_of(i)];
    if (mask.height == picture.height && mask.width == picture.width) continue;
    throw InputError(
        fmt::format("the mask '{}' is {}x{} pixels, but '{}' is {}x{}. Give one of the same size.", mask.file,
                    mask.height, mask.width, picture.file, picture.height, picture.width));
  }
  Pictures result = pictures;
  result.read = [=, read = pictures.read, read_mask = masks.read](std::size_t i) {
    Raster picture = read(i);
    const Raster mask = read_mask(mask_of(i));
    for (std::size_t k = 0; k < mask.values.size(); ++k) {
      const std::size_t pixel = k / mask.channels;
      if (mask.values[k] != 0 && (mask.alpha.empty() || mask.alpha[pixel] > 0))
        std::fill_n(&picture.values[pixel * picture.channels], picture.channels, NAN);
    }
    return picture;
  };
  return result;
}

Raster inpaint(const PatchModel& model, Raster picture, const Context& context) {
  const ThreadLimit limit(context.threads);
  require_usable(picture);
  require_channels(model, picture);
  if (!has_lost_pixels(picture)) return picture;
  const PatchPredictor network(model, PatchTask::inpaint, patch_step(picture) - 1);
  const PictureNoise scale = inpainting_scale(picture);
  const Raster smooth = filled_copy(picture);
  Raster filled = smooth;
  map_tiles(filled, model.side, "inpainting", context, [&](const Window& tile) {
    Planes planes = network.improved(stabilised(smooth, tile, model.side, scale),
                                     lost_pixels(cut(picture, tile, model.side)));
    destabilise(planes, scale);
    return planes;
  });
  const std::pair range = range_of(picture);
  std::ranges::transform(picture.values, filled.values, picture.values.begin(),
                         [=](float given, float guess) {
                           return std::isnan(given) ? std::clamp(guess, range.first, range.second) : given;
                         });
  return picture;
}

Inspection inspect(const PatchModel& model, Raster picture, const Context& context) {
  const ThreadLimit limit(context.threads);
  require_usable(picture);
  require_depth(model, picture);
  if (!model.texture || picture.channels != model.channels) {
    throw InputError(
        fmt::format("the model has no good pictures like '{}' to compare with. Train it on pictures "
                    "that are all grey or all colour, and of one depth.",
                    picture.file));
  }
  const Texture& texture = *model.texture;
  picture = smoothly_filled(std::move(picture));
  Raster map{.height = picture.height,
             .width = picture.width,
             .values = std::vector<float>(picture.pixels()),
             .file = picture.file,
             .page = picture.page};
  map_tiles(map, texture_margin, "inspecting", context, [&](const Window& tile) {
    return Planes{distances_from(texture, cut(picture, tile, texture_margin))};
  });
  const float score = std::ranges::max(map.values);
  return {std::move(map), score, p_value_of(texture, score, picture.pixels())};
}

}  // namespace cda
