#include "tasks/denoise.h"

#include <fmt/format.h>

#include "cda/error.h"
#include "cda/features.h"
#include "modality/checks.h"
#include "tasks/by_chunks.h"
#include "tasks/count_denoiser.h"
#include "tasks/image_denoiser.h"
#include "tasks/pixel_range.h"

namespace cda {

std::optional<std::string_view> reason_for_one_pass(const Model& model, const DenoiseOptions& options) {
  const Layer& layer = model.layers.front();
  if (options.one_pass) return "one pass was asked for";
  if (layer.is_paired) return "the model learnt its noise from pairs";
  if (!model.schema.image || layer.config.standardize || !is_smooth(layer.outline.axes, *model.schema.image))
    return "the model is not of images whose neighbouring pixels are alike";
  if (const PixelRange range = pixel_range(model); range.black == range.white)
    return "the training rows are blank";
  return std::nullopt;
}

namespace {

Matrix denoise_images(const Model& model, const ImageShape& shape, const Conformed& input,
                      std::optional<double> sigma, const Context& context) {
  const Layer& layer = model.layers.front();
  const Rows& rows = input.rows;
  const float factor = input.factor;
  const PixelRange range = pixel_range(model);
  if (const auto [black, white] = range.times(factor);
      sigma && !(*sigma >= 0 && *sigma <= 2 * (white - black))) {
    throw InputError(
        fmt::format("sigma is {}, but the pixels of {} go from {} to {}. Give it in their units.", *sigma,
                    rows.name(), black, white));
  }
  const ImageDenoiser denoiser(layer, shape, range,
                               sigma ? std::optional(static_cast<float>(*sigma) / factor) : std::nullopt,
                               context);
  return by_chunks(rows.count(), layer, factor, "denoising", context,
                   [&](std::size_t first, std::size_t count) {
                     Matrix images(count, rows.width());
                     rows.read(first, images.values());
                     return denoiser.denoise(std::move(images));
                   });
}

}  // namespace

Matrix denoise(const Model& model, const Rows& rows, const DenoiseOptions& options, const Context& context) {
  const std::optional<std::string_view> reason = reason_for_one_pass(model, options);
  if (reason && options.sigma)
    throw InputError(fmt::format("sigma has no use here: {}. Leave it out.", *reason));
  const Conformed input = input_of(model, rows, context);
  const Layer& layer = model.layers.front();
  if (!options.one_pass && predicts_hidden_counts(layer))
    return input.in_given_order(denoise_counts(layer, input.rows, context));
  Matrix clean = reason ? reconstructed(layer, input, context)
                        : denoise_images(model, model.schema.image.value(), input, options.sigma, context);
  if (const PixelRange range = pixel_range(model); range.is_firm) {
    const auto [black, white] = range.times(input.factor);
    for (float& x : clean.values()) x = std::clamp(x, black, white);
  }
  return input.in_given_order(std::move(clean));
}

std::optional<ImageFormat> denoised_format(const Model& model, const Rows& rows) {
  const std::optional<ImageShape> shape = rows.image() ? rows.image() : model.schema.image;
  if (!shape) return std::nullopt;
  return ImageFormat{*shape, pixel_range(model).times(conform(model.schema, rows).factor)};
}

}  // namespace cda
