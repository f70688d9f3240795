#include "tasks/patches/lessons.h"

#include <cmath>

#include "core/chunks.h"
#include "core/product.h"
#include "core/threads.h"
#include "data/sampling.h"
#include "modality/patches/damage.h"
#include "modality/patches/smooth_fill.h"
#include "modality/patches/stabiliser.h"
#include "modality/patches/texture.h"
#include "tasks/patches/whole.h"

namespace cda {
namespace {

constexpr std::size_t most_crops = 64;
constexpr std::size_t most_pictures = 32;

/// The crops of each picture that has any.
std::vector<std::vector<Window>> choose_crops(const Pictures& pictures, std::uint64_t seed) {
  const Key key(seed, Purpose::split);
  const std::vector<std::size_t> chosen = random_indices(key, pictures.count(), most_pictures);
  std::vector<std::vector<Window>> crops(pictures.count());
  for (const std::size_t i : chosen) {
    const std::vector<Window> tiles = tiles_of(pictures.headers[i].height, pictures.headers[i].width, 256);
    for (const std::size_t k : random_indices(key.at(i), tiles.size(), most_crops / chosen.size()))
      crops[i].push_back(tiles[k]);
  }
  return crops;
}

/// `target` less `planes`.
Planes changes_to(Planes target, const Planes& planes) {
  for (std::size_t c = 0; c < planes.size(); ++c)
    std::ranges::transform(target[c].values(), planes[c].values(), target[c].data(), std::minus());
  return target;
}

/// Brings pairs to the scale of their typical difference, which it returns.
float scale_pairs(std::vector<Lesson>& lessons) {
  double squares = 0;
  double count = 0;
  for (const Lesson& lesson : lessons) {
    for (const Matrix& plane : lesson.changes) {
      for (const float change : plane.values()) squares += std::isnan(change) ? 0 : change * change;
      count += static_cast<double>(plane.values().size());
    }
  }
  const auto sigma = static_cast<float>(squares > 0 ? std::sqrt(squares / count) : 1);
  for (Lesson& lesson : lessons) {
    for (Planes* planes : {&lesson.planes, &lesson.changes})
      stabilise(*planes, gaussian_noise(sigma, planes->size()));
  }
  return sigma;
}

/// A stabilised crop with more pixels hidden, and all holes filled smoothly. Only the hidden ones have a
/// target.
Lesson inpainting_lesson(const Planes& crop, Key key) {
  const Matrix lost = lost_pixels(crop);
  Lesson lesson{crop, crop, with_more_damage(lost, key)};
  for (std::size_t c = 0; c < crop.size(); ++c) {
    for (std::size_t k = 0; k < lost.values().size(); ++k)
      (lesson.lost.data()[k] > 0 ? lesson.planes : lesson.changes)[c].data()[k] = NAN;
    fill_smoothly(lesson.planes[c]);
  }
  lesson.changes = changes_to(std::move(lesson.changes), lesson.planes);
  return lesson;
}

void add_inpainting(const Raster& picture, const std::vector<Window>& crops, std::size_t copies,
                    const PatchModel& model, std::vector<Lesson>& lessons) {
  const PictureNoise scale = inpainting_scale(picture);
  const std::size_t first = lessons.size();
  lessons.resize(first + copies * crops.size());
  in_parallel(lessons.size() - first, [&](std::size_t k) {
    Planes crop = cut(picture, crops[k / copies], model.side / 2);
    stabilise(crop, scale);
    lessons[first + k] = inpainting_lesson(crop, Key(model.config.seed, Purpose::dropout).at(first + k));
  });
}

void add_denoising(const Raster& picture, const PictureNoise& noise, const std::optional<Raster>& target,
                   const Window& crop, std::size_t margin, std::vector<Lesson>& lessons) {
  Planes planes = cut(picture, crop, margin);
  if (target) {
    lessons.push_back({planes, changes_to(cut(*target, crop, margin), planes)});
  } else if (noise.sigma > 0) {
    stabilise(planes, noise);
    lessons.push_back({std::move(planes)});
  }
}

std::size_t pixels_in(const std::vector<std::vector<Window>>& crops) {
  std::size_t pixels = 0;
  for (const auto& some : crops) {
    for (const Window& crop : some) pixels += crop.height * crop.width;
  }
  return pixels;
}

}  // namespace

Lessons lessons_for(const PatchJob& job, const PatchModel& model, const Context& context) {
  const std::vector<std::vector<Window>> crops = choose_crops(job.pictures, model.config.seed);
  Lessons lessons;
  lessons.pixels = pixels_in(crops);
  const std::size_t copies = std::min<std::size_t>(divide_up(3'000'000, lessons.pixels), 16);
  for (std::size_t i = 0, used = 0; i < crops.size(); ++i) {
    if (crops[i].empty()) continue;
    Raster picture = job.pictures.read(i);
    require_usable(picture);
    if (job.inpaints) add_inpainting(picture, crops[i], copies, model, lessons.inpainting);
    if (!job.denoises && !job.inspects) continue;
    const auto target = job.targets ? std::optional(job.targets->read(i)) : std::nullopt;
    if (target) require_usable(*target);
    const PictureNoise noise = job.denoises && !target ? noise_of(picture, job.sigma) : PictureNoise();
    picture = smoothly_filled(std::move(picture));
    for (const Window& crop : crops[i]) {
      if (job.denoises) add_denoising(picture, noise, target, crop, model.side / 2, lessons.denoising);
      if (job.inspects) lessons.textures.push_back({cut(picture, crop, texture_margin), used});
    }
    ++used;
    context.poll();
  }
  if (job.targets) lessons.paired_sigma = scale_pairs(lessons.denoising);
  return lessons;
}

}  // namespace cda
