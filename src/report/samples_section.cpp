#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>

#include "cda/features.h"
#include "cda/text.h"
#include "core/moments.h"
#include "data/sampling.h"
#include "modality/image/image.h"
#include "model/noise.h"
#include "report/page.h"
#include "report/sections.h"

namespace cda {
namespace {

/// √(mean (a − b)²)
double root_mean_square_error(const Matrix& a, const Matrix& b) {
  const auto square = [](double x, double y) { return (x - y) * (x - y); };
  const double sum =
      std::transform_reduce(a.values().begin(), a.values().end(), b.data(), 0.0, std::plus{}, square);
  return std::sqrt(sum / static_cast<double>(a.values().size()));
}

/// Noise of the given kind on each pixel, clipped as a camera's is. A Gaussian level counts in the pixels'
/// standard deviation, as it does in that of the network's inputs.
Matrix with_pixel_noise(Matrix images, Corruption kind, double level, Shades shades) {
  ColumnMoments moments(1);
  for (const float& pixel : images.values()) moments.add({&pixel, 1});
  if (kind == Corruption::gaussian) level *= std::sqrt(moments.mean_variance(0, 1));
  const Noise noise{.kind = kind, .pepper = shades.black, .salt = shades.white};
  for (std::size_t i = 0; i < images.rows(); ++i) {
    for (std::size_t j = 0; j < images.cols(); ++j) {
      const auto pixel = static_cast<float>(noise.corrupt(images(i, j), level, noise.key(0, 0, i), j));
      images(i, j) = std::clamp(pixel, shades.black, shades.white);
    }
  }
  return images;
}

/// A picture's principal components are no place for noise that is to be seen and removed: there it makes a
/// likely picture, which is no further from the clean one than the network's own reconstruction.
bool needs_pixel_noise(const Model& model) {
  const Autoencoder& layer = model.layers.front();
  return !reason_for_one_pass(model) && !layer.transforms.empty() &&
         layer.config.corruption != Corruption::swap;
}

Matrix corrupted_samples(const Model& model, const Rows& rows, double level, const Context& context) {
  if (!needs_pixel_noise(model)) return corrupt(model, rows, level, 0, context);
  return with_pixel_noise(rows.to_matrix(), model.layers.front().config.corruption, level,
                          image_format(model, rows).value().shades);
}

std::string_view where_noise_falls(const Model& model) {
  if (needs_pixel_noise(model)) return "pixels";
  return model.layers.front().config.components == 0 ? "inputs" : "principal components";
}

}  // namespace

Html samples_section(const ReportedModel& shown, const std::optional<Rows>& source, const Context& context) {
  if (!source) {
    return section("Samples",
                   "This model keeps no rows. To see some corrupted and reconstructed, give the report "
                   "--data, or X in Python.",
                   {});
  }
  const Model& model = shown.model;
  const auto view = shown.view();
  const Rows rows = slice_of(*source, 0, view->max_samples());
  const Matrix clean = rows.to_matrix();
  const auto version = [&](std::string_view name, const Matrix& values) {
    const std::string error = fmt::format("error {:.3g}", root_mean_square_error(values, clean));
    return strip(name, &values == &clean ? "" : error, view->draw_samples(values, clean, name));
  };

  const Matrix kept = denoise(model, rows, {.one_pass = true}, context);
  Html figures = figure("No noise", "what one pass through the network keeps",
                        html("{}{}", version("Clean", clean), version("Reconstructed", kept)));
  const std::vector<double>& noise = model.layers.front().config.noise;
  for (const double level : std::set(noise.begin(), noise.end())) {
    if (level == 0) continue;
    const Matrix corrupted = corrupted_samples(model, rows, level, context);
    const Matrix mended = denoise(model, Rows(corrupted, rows.name(), rows.image()), {}, context);
    const bool gains = root_mean_square_error(mended, clean) < root_mean_square_error(corrupted, clean);
    figures +=
        figure(fmt::format("Noise {:g}", level), gains ? "" : "the model's own error outweighs this noise",
               html("{}{}", version("Corrupted", corrupted), version("Reconstructed", mended)));
  }
  return section(
      "Samples",
      fmt::format(
          "{} of {}, with each of the model's noise levels on the {}, and what denoise makes of them. "
          "The error is the root mean square difference from the clean rows, in the data's units. {}",
          counted(rows.count(), "row"), rows.name(), where_noise_falls(model), view->sample_key()),
      figures);
}

}  // namespace cda
