// The page for a patch model.

#include <cmath>

#include "cda/patches.h"
#include "cda/text.h"
#include "io/pictures/resize.h"
#include "modality/patches/planes.h"
#include "report/page.h"

namespace cda {
namespace {

constexpr std::size_t most_pictures_shown = 4;
constexpr std::size_t overview_side = 640;
constexpr std::size_t zoom_side = 80;

/// The values that are drawn as black and as white.
struct GreyScale {
  float black = 0;
  float white = 255;
};

/// Deep pictures seldom fill their depth, so they are stretched.
GreyScale scale_for(const Raster& picture) {
  if (picture.depth == Depth::uint8) return {};
  std::vector<float> some;
  for (std::size_t k = 0; k < picture.values.size(); k += picture.values.size() / 100'000 + 1) {
    if (!std::isnan(picture.values[k])) some.push_back(picture.values[k]);
  }
  if (some.empty()) return {};
  std::ranges::sort(some);
  return {some[some.size() / 500], some[some.size() - 1 - some.size() / 500]};
}

/// Lost pixels are magenta.
Picture drawn(const Raster& picture, const Window& window, const GreyScale& scale) {
  const Planes planes = cut(picture, window);
  Picture result(window.height, window.width, {0, 0, 0, 255});
  for (std::size_t k = 0; k < window.height * window.width; ++k) {
    for (std::size_t c = 0; c < 3; ++c) {
      const float value = planes[c % planes.size()].data()[k];
      const float share = (value - scale.black) / std::max(scale.white - scale.black, 1e-30F);
      result.data()[k][c] =
          std::lround(255 * (std::isnan(value) ? (c == 1 ? 0.0F : 1.0F) : std::clamp(share, 0.0F, 1.0F)));
    }
  }
  return result;
}

Picture overview_of(const Raster& picture, const GreyScale& scale) {
  const std::size_t longest = std::max({picture.height, picture.width, overview_side});
  Raster small{std::max<std::size_t>(picture.height * overview_side / longest, 1),
               std::max<std::size_t>(picture.width * overview_side / longest, 1), picture.channels};
  small.values.resize(small.pixels() * small.channels);
  resize_into(picture, {small.height, small.width, small.channels}, {}, std::span(small.values));
  return drawn(small, {0, 0, small.height, small.width}, scale);
}

/// The tile in which neighbours of the first channel differ most, or in which its values are highest.
Window zoom_for(const Raster& picture, bool by_detail) {
  const auto interest = [&](const Window& tile) {
    const Matrix plane = cut(picture, tile)[0];
    double sum = 0;
    for (std::size_t k = 1; k < plane.values().size(); ++k) {
      const float step = k % tile.width == 0 ? 0 : std::abs(plane.data()[k] - plane.data()[k - 1]);
      sum = by_detail ? sum + (std::isnan(step) ? 0 : step) : std::fmax(sum, plane.data()[k]);
    }
    return sum;
  };
  return std::ranges::max(tiles_of(picture.height, picture.width, zoom_side), {}, interest);
}

struct ShownStage {
  std::string name;
  std::string detail;
  const Raster& picture;
  GreyScale scale;
};

/// Each stage whole, and under it the same window enlarged.
Html stages_side_by_side(const std::vector<ShownStage>& stages, const Window& zoom) {
  Html figures;
  for (const ShownStage& stage : stages)
    figures += figure(stage.name, stage.detail, image(overview_of(stage.picture, stage.scale), stage.name));
  for (const ShownStage& stage : stages) {
    figures += figure("Zoom", fmt::format("from line {}, column {}", zoom.top, zoom.left),
                      image(drawn(stage.picture, zoom, stage.scale), stage.name + ", enlarged"));
  }
  return side_by_side(figures, stages.size());
}

Html denoising_figures(const PatchModel& model, const Raster& given, const Context& context) {
  const PictureNoise noise =
      model.paired_sigma > 0 ? gaussian_noise(model.paired_sigma, given.channels) : estimate_noise(given);
  const Raster clean = denoise(model, given, noise, context);
  Raster removed = given;
  std::ranges::transform(given.values, clean.values, removed.values.begin(), std::minus());
  const auto reach = static_cast<float>(3 * noise.sigma + 1e-20);
  const Raster whole = model.inpainter.empty() ? clean : inpaint(model, clean, context);
  const GreyScale scale = scale_for(whole);
  return stages_side_by_side(
      {{"Before", describe(noise), given, scale},
       {"After", "denoised, with any lost pixels filled", whole, scale},
       {"Removed", fmt::format("from −{0:.3g} to {0:.3g}", reach), removed, {-reach, reach}}},
      zoom_for(whole, true));
}

Html defect_figures(const PatchModel& model, const Raster& given, const Context& context) {
  const Inspection found = inspect(model, given, context);
  if (found.p_value >= 0.05) return {};
  return stages_side_by_side(
      {{"Inspected", fmt::format("score {:.2f}, p-value {:.2g}", found.score, found.p_value), given,
        scale_for(given)},
       {"Heat map", "white is the most unusual", found.map, {0.8F, found.score}}},
      zoom_for(found.map, false));
}

}  // namespace

std::string report_html(const PatchModel& model, const Pictures& pictures, std::string_view title,
                        const Context& context) {
  Html body = tiles(overview(model));
  for (std::size_t i = 0; i < std::min(pictures.count(), most_pictures_shown); ++i) {
    const Raster given = pictures.read(i);
    Html figures = denoising_figures(model, given, context);
    if (model.texture && given.channels == model.channels && given.depth == model.depth)
      figures += defect_figures(model, given, context);
    body += section(pictures.name_of(i),
                    fmt::format("{} × {} pixels of {}. What was removed should show no trace of the picture.",
                                given.height, given.width, to_string(given.depth)),
                    figures);
  }
  return page(title, "Pictures before and after, and where one is unlike those that the model learnt from.",
              body)
      .markup;
}

std::vector<Fact> overview(const PatchModel& model) {
  const Config& config = model.config;
  return {{"Patch", fmt::format("{0} × {0}", model.side),
           fmt::format("{}, from {}", model.channels == 1 ? "grey" : "colour", to_string(model.depth))},
          {"Network", fmt::format("{} × {}", config.depth, config.units[0]), "layers × units"},
          {"Training", counted(config.epochs[0], "epoch"),
           model.paired_sigma > 0 ? "on pairs" : "without clean pictures"}};
}

}  // namespace cda
