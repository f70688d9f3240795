// The method of Ponomarenko et al. (2007): blocks are chosen by their low frequencies, and measured by their
// high ones. White noise is independent between the two, so the choice brings no bias.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "cda/error.h"
#include "cda/patches.h"
#include "modality/patches/planes.h"

namespace cda {
namespace {

constexpr std::size_t block_side = 8;
constexpr std::size_t most_blocks = 65'000;
constexpr std::size_t brightness_bins = 10;
using Square = std::array<std::array<float, block_side>, block_side>;

struct BlockEnergy {
  float mean = 0;
  float low = 0;  ///< Mean squares of the cosine transform, by frequency.
  float high = 0;
};

/// The cosine transform of each line, transposed.
Square cosines_across(const Square& block) {
  static const Square basis = [] {
    Square values{};
    for (std::size_t k = 0; k < block_side; ++k) {
      for (std::size_t x = 0; x < block_side; ++x) {
        const double angle = std::numbers::pi * static_cast<double>(k * (2 * x + 1)) / (2 * block_side);
        values[k][x] = static_cast<float>(std::sqrt((k == 0 ? 1.0 : 2.0) / block_side) * std::cos(angle));
      }
    }
    return values;
  }();
  Square result{};
  for (std::size_t k = 0; k < block_side; ++k) {
    for (std::size_t y = 0; y < block_side; ++y)
      result[k][y] = std::inner_product(block[y].begin(), block[y].end(), basis[k].begin(), 0.0F);
  }
  return result;
}

BlockEnergy energy_of(const Square& block) {
  const Square spectrum = cosines_across(cosines_across(block));
  BlockEnergy energy{spectrum[0][0] / block_side};
  for (std::size_t k = 1; k < block_side * block_side; ++k) {
    const std::size_t i = k / block_side;
    const std::size_t j = k % block_side;
    i + j < 9 ? energy.low += spectrum[i][j] * spectrum[i][j] / 42
              : energy.high += spectrum[i][j] * spectrum[i][j] / 21;
  }
  return energy;
}

/// How a picture is read.
struct Gauge {
  std::array<float, 3> mix{};  ///< Of its channels.
  std::size_t scale =
      1;  ///< 1 or 2. A value sums scale² pixels over scale, as white noise then keeps its strength.
  float lowest = -INFINITY;
  float highest = INFINITY;
  std::size_t tolerated = 0;  ///< How many of a block's 64 values may lie at those limits.
};

/// Nothing where a pixel is lost or too many are at a limit, or where all lines or all columns are alike, as
/// in a border.
std::optional<Square> block_at(const Raster& picture, const Gauge& gauge, std::size_t top, std::size_t left) {
  Square block{};
  std::size_t at_limits = 0;
  const float factor = 1 / static_cast<float>(gauge.scale);
  for (std::size_t y = 0; y < gauge.scale * block_side; ++y) {
    const float* value = &picture.values[((top + y) * picture.width + left) * picture.channels];
    for (std::size_t x = 0; x < gauge.scale * block_side; ++x) {
      for (std::size_t c = 0; c < picture.channels; ++c, ++value) {
        if (gauge.mix[c] == 0) continue;
        at_limits += *value <= gauge.lowest || *value >= gauge.highest ? 1 : 0;
        if (std::isnan(*value) || at_limits > gauge.tolerated * gauge.scale * gauge.scale) return {};
        block[y >> (gauge.scale - 1)][x >> (gauge.scale - 1)] += factor * gauge.mix[c] * *value;
      }
    }
  }
  const auto is_even = [](const auto& line) { return std::ranges::count(line, line[0]) == block_side; };
  if (is_even(block) || std::ranges::all_of(block, is_even)) return {};
  return block;
}

/// Clipping weakens noise, so blocks that reach the picture's extremes are left out. If few others remain, as
/// where few photons leave many pixels at 0, all count; but where white is burnt out too, first the slightly
/// clipped ones.
std::vector<BlockEnergy> blocks_of(const Raster& picture, Gauge gauge) {
  // An odd step, so as not to keep to the grid of JPEG's blocks.
  const std::size_t step = static_cast<std::size_t>(std::sqrt(picture.pixels() / most_blocks)) | 1U;
  std::vector<BlockEnergy> blocks;
  for (std::size_t y = 0; y + gauge.scale * block_side <= picture.height; y += step) {
    for (std::size_t x = 0; x + gauge.scale * block_side <= picture.width; x += step) {
      if (const auto block = block_at(picture, gauge, y, x)) blocks.push_back(energy_of(*block));
    }
  }
  const std::size_t covered = blocks.size() * step * step;
  if (gauge.highest == INFINITY || (gauge.tolerated == 0 ? 10 : 40) * covered >= picture.pixels())
    return blocks;
  const bool is_burnt = 50 * std::ranges::count(picture.values, gauge.highest) > std::ssize(picture.values);
  if (!is_burnt || gauge.tolerated > 0) return blocks_of(picture, {gauge.mix, gauge.scale});
  gauge.tolerated = 10;
  return blocks_of(picture, gauge);
}

/// The mean of the flattest `share` of the blocks.
BlockEnergy flattest(std::span<BlockEnergy> blocks, double share) {
  const auto wanted = static_cast<std::size_t>(share * static_cast<double>(blocks.size()));
  const auto chosen = blocks.first(std::min(std::max<std::size_t>(wanted, 200), blocks.size()));
  std::ranges::partial_sort(blocks, chosen.end(), {}, &BlockEnergy::low);
  BlockEnergy mean;
  for (const BlockEnergy& block : chosen) {
    mean.mean += block.mean / static_cast<float>(chosen.size());
    mean.high += block.high / static_cast<float>(chosen.size());
  }
  return mean;
}

/// Σ |log(measured / fitted)|, where a bin that texture has raised counts only so far.
double misfit(const NoiseLevel& level, const std::vector<BlockEnergy>& bins) {
  double sum = 0;
  for (const BlockEnergy& bin : bins)
    sum += std::abs(
        std::min(std::log(bin.high / std::max(level.gain * bin.mean + level.offset, level.least)), 0.3F));
  return sum;
}

/// The line through two bins that fits best, if that is far better than a constant.
NoiseLevel level_of(std::vector<BlockEnergy> blocks) {
  const float variance = flattest(blocks, 0.05).high;
  const NoiseLevel constant{0, variance, variance};
  if (blocks.size() < 200 * brightness_bins) return constant;
  std::ranges::sort(blocks, {}, &BlockEnergy::mean);
  std::vector<BlockEnergy> bins;
  const std::size_t size = blocks.size() / brightness_bins;
  for (std::size_t k = 0; k < brightness_bins; ++k)
    bins.push_back(flattest(std::span(blocks).subspan(k * size, size), 0.1));
  const float least = std::ranges::min(bins, {}, &BlockEnergy::high).high / 4;
  NoiseLevel best = constant;
  double bound = misfit(constant, bins) / 2;
  for (std::size_t i = 0; i < bins.size(); ++i) {
    for (std::size_t j = i + 2; j < bins.size(); ++j) {
      const float gain = (bins[j].high - bins[i].high) / (bins[j].mean - bins[i].mean);
      const NoiseLevel line{gain, bins[i].high - gain * bins[i].mean, least};
      const bool is_steep =
          gain * bins.back().mean + line.offset > 1.25 * (gain * bins[0].mean + line.offset);
      if (!std::isfinite(gain) || !is_steep || !(misfit(line, bins) < bound)) continue;
      best = line;
      bound = misfit(line, bins);
    }
  }
  return best;
}

/// Even, unless the noise lies mostly in brightness, as in a grey picture that is stored as RGB.
std::array<float, 3> balance_of(const Raster& picture, Gauge gauge) {
  std::array<float, 3> variances{};
  for (std::size_t k = 0; k < 3; ++k) {
    gauge.mix = opponent_axes[k];
    std::vector<BlockEnergy> blocks = blocks_of(picture, gauge);
    variances[k] = flattest(blocks, 0.05).high;
  }
  if (!(variances[0] > variances[1] + variances[2])) return {1, 1, 1};
  const float mean = (variances[0] + variances[1] + variances[2]) / 3;
  for (float& each : variances) each = std::max(std::sqrt(each / mean), 0.2F);
  return variances;
}

}  // namespace

PictureNoise estimate_noise(const Raster& picture) {
  PictureNoise noise;
  const auto [lowest, highest] = range_of(picture);
  for (std::size_t c = 0; c < picture.channels; ++c) {
    Gauge gauge{.lowest = lowest, .highest = highest};
    gauge.mix.at(c) = 1;
    std::vector<BlockEnergy> blocks = blocks_of(picture, gauge);
    const NoiseLevel& level = noise.channels.emplace_back(level_of(blocks));
    double mean = 0;
    for (const BlockEnergy& block : blocks) mean += block.mean / static_cast<double>(blocks.size());
    noise.sigma += std::sqrt(std::max<double>(level.gain * mean + level.offset, level.least)) /
                   static_cast<double>(picture.channels);
    if (c != picture.channels / 2) continue;
    if (c > 0) noise.balance = balance_of(picture, gauge);
    gauge.scale = 2;
    std::vector<BlockEnergy> coarse = blocks_of(picture, gauge);
    // Under a hundredth of the range, it is the grain that any clean photograph has.
    noise.is_correlated =
        flattest(coarse, 0.05).high >
        std::max<double>(3 * flattest(blocks, 0.05).high, std::pow((highest - lowest) / 100, 2));
  }
  return noise;
}

PictureNoise noise_of(const Raster& picture, std::optional<double> sigma) {
  return sigma ? gaussian_noise(*sigma, picture.channels) : estimate_noise(picture);
}

std::string describe(const PictureNoise& noise) {
  if (noise.sigma == 0) return "no noise";
  if (!noise.grows_with_brightness()) return fmt::format("Gaussian noise of {:.3g}", noise.sigma);
  return fmt::format("noise of {:.3g} that grows with brightness", noise.sigma);
}

PictureNoise gaussian_noise(double sigma, std::size_t channels) {
  const auto variance = static_cast<float>(sigma * sigma);
  if (!(sigma >= 0 && std::isfinite(variance))) throw InputError("sigma must be a finite number, 0 or more.");
  return {std::vector(channels, NoiseLevel{0, variance, variance}), {1, 1, 1}, sigma};
}

}  // namespace cda
