#include "modality/image/noise_estimate.h"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>
#include <vector>

namespace cda {
namespace {

constexpr float unknown = std::numeric_limits<float>::infinity();
constexpr std::size_t least_evidence = 8;
constexpr std::size_t shortest_side = 8;
constexpr float least_lost_share = 0.03F;  // Clean images have about as many holes and gaps.
constexpr float most_lost_share = 0.95F;

/// A pixel with its neighbours, which are mirrored at the edges.
struct Spot {
  float value, left, right, above, below, below_right;

  float around() const { return (left + right + above + below) / 4; }
  Spot inverted() const { return {1 - value, 1 - left, 1 - right, 1 - above, 1 - below, 1 - below_right}; }
};

std::vector<Spot> pixels_of(std::span<const float> image, const ImageShape& shape) {
  const auto before = [](std::size_t i) { return i > 0 ? i - 1 : 1; };
  const auto after = [](std::size_t i, std::size_t size) { return i + 1 < size ? i + 1 : i - 1; };
  std::vector<Spot> pixels;
  pixels.reserve(image.size());
  for (std::size_t channel = 0; channel < shape.channels; ++channel) {
    const auto at = [&](std::size_t y, std::size_t x) { return image[shape.index(y, x, channel)]; };
    for (std::size_t y = 0; y < shape.height; ++y) {
      for (std::size_t x = 0; x < shape.width; ++x) {
        const std::size_t right = after(x, shape.width);
        const std::size_t below = after(y, shape.height);
        pixels.push_back(
            {at(y, x), at(y, before(x)), at(y, right), at(before(y), x), at(below, x), at(below, right)});
      }
    }
  }
  return pixels;
}

float quantile(std::vector<float> values, double share) {
  if (values.size() < least_evidence) return unknown;
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, place);
  return *place;
}

/// σ = median |a − b − c + d| / 2 / 0.6745 over squares of four pixels that are neither black nor white.
float sigma_from_detail(const std::vector<Spot>& pixels) {
  std::vector<float> details;
  for (const Spot& p : pixels) {
    if (std::ranges::none_of(std::array{p.value, p.right, p.below, p.below_right},
                             [](float x) { return x == 0 || x == 1; }))
      details.push_back(std::abs(p.value - p.right - p.below + p.below_right) / 2);
  }
  const float sigma = quantile(std::move(details), 0.5) / 0.6745F;
  if (std::ranges::any_of(pixels, [](const Spot& p) { return p.value < 0 || p.value > 1; })) return sigma;
  // Values that clipping leaves alone have a spread s with about 1 / s² = 1 / σ² + 9.
  return sigma / std::sqrt(std::max(1 - 9 * sigma * sigma, 0.1F));
}

/// On black, σ is the 84th percentile of the pixels, clipped or not. It is taken where neighbours are
/// darkest.
float sigma_from_background(const std::vector<Spot>& pixels) {
  std::vector<float> values(pixels.size());
  std::ranges::transform(pixels, values.begin(), &Spot::around);
  const float darkest = quantile(values, 0.2);
  values.clear();
  for (const Spot& p : pixels) {
    if (p.around() <= darkest && p.value != 1) values.push_back(p.value);
  }
  return std::max(quantile(std::move(values), 0.84), 0.0F);
}

/// The share of black among pixels that lie between bright ones, less what clipped noise explains.
float share_lost_to_black(const std::vector<Spot>& pixels, float sigma) {
  const auto brightness = [](float x) { return std::clamp(x, 0.0F, 1.0F); };
  double weights = 0;
  double excess = 0;
  for (const Spot& p : pixels) {
    // Bright on one axis alone counts for little, as the gap between two legs is.
    const float across = brightness(p.left) * brightness(p.right);
    const float down = brightness(p.above) * brightness(p.below);
    const float weight = std::min(across, down) + 0.05F * (across + down);
    if (weight == 0) continue;
    weights += weight;
    excess += weight * ((p.value == 0 ? 1.0F : 0.0F) - (sigma > 0 ? normal_tail(p.around() / sigma) : 0));
  }
  return excess > least_lost_share * weights ? static_cast<float>(excess / weights) : 0;
}

}  // namespace

ImageNoise estimate_noise(std::span<const float> image, const ImageShape& shape, std::optional<float> sigma) {
  const std::vector<Spot> pixels = pixels_of(image, shape);
  std::vector<Spot> negative(pixels.size());
  std::ranges::transform(pixels, negative.begin(), &Spot::inverted);
  if (!sigma) {  // The picture itself can only raise each estimate.
    sigma =
        std::min({sigma_from_detail(pixels), sigma_from_background(pixels), sigma_from_background(negative)});
    if (*sigma == unknown) sigma = 0;
  }
  const float black = std::min(share_lost_to_black(pixels, *sigma), most_lost_share);
  return {*sigma, black, std::min(share_lost_to_black(negative, *sigma), most_lost_share - black)};
}

bool is_smooth(const Matrix& axes, const ImageShape& shape) {
  if (std::min(shape.height, shape.width) < shortest_side) return false;
  // Σ (x − neighbour)² / 2 Σ (x − mean)² is 1 for pixels in no order.
  double steps = 0;
  double deviations = 0;
  for (std::size_t a = 0; a < std::min<std::size_t>(axes.rows(), 4); ++a) {
    const auto axis = axes.row(a);
    const double mean = std::accumulate(axis.begin(), axis.end(), 0.0) / static_cast<double>(axis.size());
    for (const Spot& p : pixels_of(axis, shape)) {
      steps += (std::pow(p.value - p.right, 2) + std::pow(p.value - p.below, 2)) / 2;
      deviations += 2 * std::pow(p.value - mean, 2);
    }
  }
  return steps < 0.7 * deviations;
}

}  // namespace cda
