#pragma once

#include "cda/matrix_writer.h"
#include "tasks/block_network.h"
#include "tasks/image_noise.h"

namespace cda {

/// Weighs each image against its reconstruction by the noise that it has.
class ImageDenoiser {
 public:
  /// `shades` and `sigma` are on the model's scale. The layer must outlive this.
  ImageDenoiser(const Layer& layer, const ImageShape& shape, Shades shades, std::optional<float> sigma,
                const Context& context);

  /// Takes and gives rows on the model's scale.
  Matrix denoise(Matrix images) const;

 private:
  /// From black at 0 and white at 1, to the same, clipped.
  Matrix reconstruct(Matrix images, std::span<const float> noise_variances) const;

  const Preparation& preparation_;
  BlockNetwork network_;
  ImageShape shape_;
  float black_;
  float span_;
  std::optional<float> sigma_;
};

}  // namespace cda
