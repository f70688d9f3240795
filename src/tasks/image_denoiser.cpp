// With black at 0 and white at 1, a clean pixel is taken to be normal around its reconstruction m, with a
// variance of c · looseness(m). An image y is that, under its ImageNoise.

#include "tasks/image_denoiser.h"

#include <algorithm>
#include <numeric>

#include "prepare/preparation.h"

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

}  // namespace

ImageDenoiser::ImageDenoiser(const Layer& layer, const ImageShape& shape, Shades shades,
                             std::optional<float> sigma, const Context& context)
    : preparation_(layer.preparation),
      network_(layer, context),
      shape_(shape),
      black_(shades.black),
      span_(shades.white - shades.black),
      sigma_(sigma ? std::optional(*sigma / span_) : std::nullopt) {}

Matrix ImageDenoiser::reconstruct(Matrix images, std::span<const float> noise_variances) const {
  for (float& x : images.values()) x = black_ + span_ * x;
  Prepared prepared =
      prepare(preparation_, Rows(images.values(), images.cols()), 0, images.rows(), noise_variances);
  prepared.inputs = network_.reconstruct(prepared.inputs);
  images = restore(preparation_, std::move(prepared));
  for (float& x : images.values()) x = std::clamp((x - black_) / span_, 0.0F, 1.0F);
  return images;
}

Matrix ImageDenoiser::denoise(Matrix images) const {
  const std::size_t count = images.rows();
  for (float& x : images.values()) x = (x - black_) / span_;
  std::vector<ImageNoise> noises(count);
  std::vector<float> variances(count);
  Matrix completed(count, images.cols());
#pragma omp parallel for schedule(static)
  for (std::size_t i = 0; i < count; ++i) {
    const auto y = images.row(i);
    const ImageNoise noise = noises[i] = estimate_noise(y, shape_, sigma_);
    // At first, lost pixels are made up for on average, and count as more white noise.
    std::ranges::transform(y, completed.row(i).begin(),
                           [&](float x) { return (x - noise.lost_to_white) / noise.kept(); });
    const float mean_square =
        std::inner_product(y.begin(), y.end(), y.begin(), 0.0F) / static_cast<float>(y.size());
    variances[i] = span_ * span_ * (noise.sigma * noise.sigma + (1 / noise.kept() - 1) * mean_square);
  }
  for (int pass = 1; pass <= denoising_passes; ++pass) {
    const Matrix m = reconstruct(completed, variances);
#pragma omp parallel for schedule(static)
    for (std::size_t i = 0; i < count; ++i) {
      complete(images.row(i), m.row(i), noises[i], completed.row(i));
      variances[i] = span_ * span_ * noises[i].sigma * noises[i].sigma;
      if (pass == denoising_passes) shrink(completed.row(i), m.row(i), noises[i].sigma);
    }
  }
  for (float& x : completed.values()) x = black_ + span_ * x;
  return completed;
}

}  // namespace cda
