#include "modality/patches/stabiliser.h"

#include <cmath>

namespace cda {
namespace {

/// With t = g x + offset + 3 g² / 8:   f(x) = 2 (√t − √knee) / g  above the knee, and its tangent below.
class Anscombe {
 public:
  // A channel without noise is scaled as the others are.
  Anscombe(const NoiseLevel& level, double sigma)
      : gain_(level.gain),
        knee_(std::max<double>({level.least, 0.375 * gain_ * gain_, level.least > 0 ? 0 : sigma * sigma})),
        root_(std::sqrt(knee_)),
        start_(gain_ > 0 ? (knee_ - level.offset) / gain_ - 0.375 * gain_ : 0) {}

  double forward(double x) const {
    return 2 * (x - start_) / (std::sqrt(knee_ + gain_ * std::max(x - start_, 0.0)) + root_);
  }

  // The bias, g / 4 · (1 − knee / t), is close to that of Mäkitalo and Foi's exact inverse (2011).
  double back(double f) const {
    const double root = root_ + gain_ * std::max(f, 0.0) / 2;
    return start_ + f * (root + root_) / 2 + gain_ / 4 * (1 - knee_ / (root * root));
  }

 private:
  double gain_;
  double knee_;
  double root_;
  double start_;  // The brightness at the knee.
};

}  // namespace

void stabilise(Planes& planes, const PictureNoise& noise) {
  for (std::size_t c = 0; c < planes.size(); ++c) {
    const Anscombe transform(noise.channels[c], noise.sigma);
    for (float& value : planes[c].values()) value = static_cast<float>(transform.forward(value));
  }
  to_opponent_colours(planes);
  for (std::size_t c = 0; c < planes.size(); ++c) {
    for (float& value : planes[c].values()) value /= noise.balance.at(c);
  }
}

void destabilise(Planes& planes, const PictureNoise& noise) {
  for (std::size_t c = 0; c < planes.size(); ++c) {
    for (float& value : planes[c].values()) value *= noise.balance.at(c);
  }
  from_opponent_colours(planes);
  for (std::size_t c = 0; c < planes.size(); ++c) {
    const Anscombe transform(noise.channels[c], noise.sigma);
    for (float& value : planes[c].values()) value = static_cast<float>(transform.back(value));
  }
}

}  // namespace cda
