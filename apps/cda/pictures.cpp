#include "pictures.h"

#include <cmath>
#include <iostream>

#include "cda/data.h"
#include "cda/error.h"
#include "cda/text.h"

namespace cda::cli {
namespace {

namespace fs = std::filesystem;

/// Writes change(i) in place of each picture.
Outcome write_changed(const PictureOutput& output, Pictures pictures, const Context& context,
                      std::function<Raster(std::size_t)> change) {
  pictures.read = std::move(change);
  write_pictures(output, pictures, context);
  return {fmt::format("Wrote {} to {}\n", counted(pictures.count(), "picture"), output.path.string()),
          Json::object({{"output", output.path.string()}, {"pictures", pictures.count()}})};
}

/// The header of a heat map: grey, and of 16 bits.
Raster map_header(const Raster& picture) {
  Raster map{.height = picture.height,
             .width = picture.width,
             .depth = Depth::uint16,
             .file = picture.file,
             .page = picture.page};
  map.tags.orientation = picture.tags.orientation;
  return map;
}

}  // namespace

Outcome denoise_pictures(const PictureWork& work, const fs::path& output, std::optional<double> sigma,
                         const std::string& targets, const Context& context) {
  const Pictures& pictures = work.pictures;
  require_writable({output}, pictures);
  const PatchModel model =
      work.model_for({.pictures = pictures,
                      .targets = targets.empty() ? std::nullopt : std::optional(open_pictures(targets)),
                      .sigma = sigma,
                      .inpaints = false,
                      .inspects = false});
  if (model.paired_sigma > 0) sigma = model.paired_sigma;
  Json found = Json::array();
  bool is_correlated = false;
  Outcome outcome = write_changed({output}, pictures, context, [&](std::size_t i) {
    Raster picture = pictures.read(i);
    const PictureNoise noise = noise_of(picture, sigma);
    if (!sigma && i < 10) context.note(fmt::format("'{}' has {}", pictures.name_of(i), describe(noise)));
    is_correlated |= noise.is_correlated;
    found.push_back(Json::object({{"file", pictures.name_of(i)},
                                  {"sigma", noise.sigma},
                                  {"grows_with_brightness", noise.grows_with_brightness()},
                                  {"correlated", noise.is_correlated}}));
    return denoise(model, std::move(picture), noise, context);
  });
  if (is_correlated) context.warn(correlated_noise_warning);
  outcome.json["noise"] = found;
  return outcome;
}

Outcome inpaint_pictures(const PictureWork& work, const fs::path& output, const std::string& masks,
                         const Context& context) {
  const Pictures pictures = masks.empty() ? work.pictures : masked(work.pictures, open_pictures(masks));
  if (masks.empty() && std::ranges::max(pictures.headers, {}, &Raster::depth).depth < Depth::float32)
    throw InputError(fmt::format(
        "{} holds whole numbers, which have no NaN. Mark the lost pixels with --mask.", pictures.name));
  require_writable({output, true}, pictures);
  const PatchModel model = work.model_for({.pictures = pictures, .denoises = false, .inspects = false});
  std::size_t filled = 0;
  Outcome outcome = write_changed({output, true}, pictures, context, [&](std::size_t i) {
    Raster picture = pictures.read(i);
    filled += std::ranges::count_if(picture.values, [](float value) { return std::isnan(value); });
    return inpaint(model, std::move(picture), context);
  });
  if (filled == 0)
    context.warn("no pixel is lost, so nothing is filled. A mask marks pixels by any colour but black.");
  outcome.text.insert(outcome.text.size() - 1, fmt::format(", with {} filled", counted(filled, "value")));
  outcome.json["filled"] = filled;
  return outcome;
}

Outcome inspect_pictures(const PictureWork& work, const fs::path& output, const fs::path& maps,
                         const Context& context) {
  const Pictures& pictures = work.pictures;
  Pictures heat{.name = pictures.name};
  for (const Raster& header : pictures.headers) heat.headers.push_back(map_header(header));
  if (!maps.empty()) require_writable({maps, true}, heat);
  const PatchModel model = work.model_for({.pictures = pictures, .denoises = false, .inpaints = false});
  Matrix scores(pictures.count(), 2);
  std::size_t unusual = 0;
  heat.read = [&](std::size_t i) {
    Inspection found = inspect(model, pictures.read(i), context);
    scores(i, 0) = found.score;
    scores(i, 1) = static_cast<float>(found.p_value);
    unusual += found.p_value < 0.05 ? 1 : 0;
    Raster map = heat.headers[i];
    map.values = std::move(found.map.values);
    // One scale for all pictures, which never clips:  d² / (d² + 4)  of white.
    for (float& d : map.values) d = UINT16_MAX * d * d / (d * d + 4);
    return map;
  };
  if (!maps.empty()) write_pictures({maps, true}, heat, context);
  for (std::size_t i = 0; maps.empty() && i < heat.count(); ++i) heat.read(i);
  write_matrix(output, scores, {"score", "p_value"}, std::cout, {},
               {{"file"}, [&](std::size_t i) { return std::vector{pictures.name_of(i)}; }});
  if (output == "-") return {};
  return {fmt::format("Wrote {} to {}; {} with a p-value under 0.05\n", counted(pictures.count(), "score"),
                      output.string(), counted(unusual, "picture")),
          Json::object({{"output", output.string()},
                        {"rows", pictures.count()},
                        {"unusual_rows", unusual},
                        {"maps", maps.empty() ? Json() : Json(maps.string())}})};
}

Json patch_json(const PatchModel& model) {
  return Json::object({{"patch", model.side},
                       {"channels", model.channels},
                       {"depth", to_string(model.depth)},
                       {"paired", model.paired_sigma > 0},
                       {"options", Json::parse(to_json(model.config))}});
}

}  // namespace cda::cli
