// With black at 0 and white at 1, a clean pixel is taken to be normal around its reconstruction m, with a
// variance of c · looseness(m). An image y is that, under its ImageNoise.

#include "modality/image/image.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "modality/image/noise_estimate.h"
#include "modality/modality.h"

namespace cda {
namespace {

constexpr int denoising_passes = 4;
constexpr float usual_c = 0.035F;

/// The network is surest of black and of white.
float looseness(float m) {
  return m * (1 - m) + 0.01F;
}

/// What a black pixel would have been, on average, had it been neither clipped nor lost.
float behind_black(float m, float lost_share, const ImageNoise& noise) {
  const float sigma = noise.sigma;
  // E[m + σ n | m + σ n ≤ 0] = −σ (φ(z) / tail(z) − z) for z = m / σ, by Birnbaum's approximation.
  const float clipped = sigma > 0 ? -1.6F * sigma * sigma / (m + std::sqrt(m * m + 4 * sigma * sigma)) : 0;
  if (lost_share == 0) return clipped;
  const float black_share = noise.kept() * normal_tail(m / std::sqrt(sigma * sigma + usual_c * looseness(m)));
  return std::lerp(clipped, m, lost_share / (lost_share + black_share));
}

/// The step of expectation: the image under Gaussian noise alone.
void complete(std::span<const float> image, std::span<const float> m, const ImageNoise& noise,
              std::span<float> completed) {
  for (std::size_t j = 0; j < image.size(); ++j) {
    completed[j] = image[j] == 0   ? behind_black(m[j], noise.lost_to_black, noise)
                   : image[j] == 1 ? 1 - behind_black(1 - m[j], noise.lost_to_white, noise)
                                   : image[j];
  }
}

/// The mean of the posterior:  m + τ² / (τ² + σ²) · (y − m). Residuals beyond the noise raise τ² = c ·
/// looseness.
void shrink(std::span<float> image, std::span<const float> m, float sigma) {
  if (sigma == 0) return;
  const double variance = static_cast<double>(sigma) * sigma;
  double excess = 0;
  double loose = 0;
  for (std::size_t j = 0; j < image.size(); ++j) {
    excess += std::pow(image[j] - m[j], 2) - variance;
    loose += looseness(m[j]);
  }
  const double c = std::max<double>(excess / loose, usual_c);
  for (std::size_t j = 0; j < image.size(); ++j)
    image[j] = m[j] + static_cast<float>((image[j] - m[j]) / (1 + variance / (c * looseness(m[j]))));
}

/// Weighs each image against its reconstruction by the noise that it has.
class ImageModality final : public Modality {
 public:
  Matrix denoise(const Chunk& chunk, Matrix images, std::optional<float> sigma) const override {
    const PixelRange range = pixel_range(chunk.model);
    const float span = range.white - range.black;
    const auto to_model_scale = [&](Matrix shares) {
      for (float& x : shares.values()) x = range.black + span * x;
      return shares;
    };
    if (sigma) *sigma /= span;
    const std::size_t count = images.rows();
    for (float& x : images.values()) x = (x - range.black) / span;
    std::vector<ImageNoise> noises(count);
    std::vector<float> variances(count);
    Matrix completed(count, images.cols());
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) {
      const auto y = images.row(i);
      const ImageNoise noise = noises[i] = estimate_noise(y, chunk.model.schema.image.value(), sigma);
      // At first, lost pixels are made up for on average, and count as more white noise.
      std::ranges::transform(y, completed.row(i).begin(),
                             [&](float x) { return (x - noise.lost_to_white) / noise.kept(); });
      const float mean_square =
          std::inner_product(y.begin(), y.end(), y.begin(), 0.0F) / static_cast<float>(y.size());
      variances[i] = span * span * (noise.sigma * noise.sigma + (1 / noise.kept() - 1) * mean_square);
    }
    for (int pass = 1; pass <= denoising_passes; ++pass) {
      Matrix m = chunk.network.reconstruct(
          chunk.network.inputs_of(to_model_scale(completed), {.noise_variances = variances}), Jitter{});
      for (float& x : m.values()) x = std::clamp((x - range.black) / span, 0.0F, 1.0F);
#pragma omp parallel for schedule(static)
      for (std::size_t i = 0; i < count; ++i) {
        complete(images.row(i), m.row(i), noises[i], completed.row(i));
        variances[i] = span * span * noises[i].sigma * noises[i].sigma;
        if (pass == denoising_passes) shrink(completed.row(i), m.row(i), noises[i].sigma);
      }
    }
    return to_model_scale(std::move(completed));
  }
};

}  // namespace

const Modality& image_modality() {
  static const ImageModality modality;
  return modality;
}

PixelRange pixel_range(const Model& model) {
  const Autoencoder& layer = model.layers.front();
  if (model.schema.scale == Scale::bytes || model.schema.scale == Scale::sixteen_bits) return {};
  if (layer.prior.mean.empty()) return {.is_firm = false};
  const float low = std::ranges::min(layer.prior.lowest.values());
  const float high = std::ranges::max(layer.prior.highest.values());
  if (model.schema.image && low >= 0 && (high <= 1 || high == model.schema.white))
    return {{0, std::max(high, 1.0F)}};
  return {{low, high}, false};
}

std::optional<std::string_view> reason_for_one_pass(const Model& model) {
  const Autoencoder& layer = model.layers.front();
  if (layer.is_paired) return "the model learnt its noise from pairs";
  if (!model.schema.image || layer.config.standardize || !is_smooth(layer.prior.axes, *model.schema.image))
    return "the model is not of images whose neighbouring pixels are alike";
  if (const PixelRange range = pixel_range(model); range.black == range.white)
    return "the training rows are blank";
  return std::nullopt;
}

}  // namespace cda
