#pragma once

// Pictures of any size, seen through small overlapping patches. docs/pictures.md has the method.

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cda/matrix.h"
#include "cda/network.h"
#include "cda/options.h"
#include "cda/raster.h"

namespace cda {

/// The noise of one channel. A pixel of brightness x has the variance  gain · x + offset.
struct NoiseLevel {
  float gain = 0;
  float offset = 0;
  float least = 0;  ///< The variance is never taken to be lower.
};

struct PictureNoise {
  std::vector<NoiseLevel> channels;
  /// Its relative strength in brightness and in two differences of colour. Channels may share their noise.
  std::array<float, 3> balance{1, 1, 1};
  double sigma = 0;            ///< The standard deviation at the picture's mean brightness.
  bool is_correlated = false;  ///< Much of it, or of the finest texture, is coarser than a pixel.

  bool grows_with_brightness() const { return !channels.empty() && channels[channels.size() / 2].gain > 0; }
};

constexpr std::string_view correlated_noise_warning =
    "the grain is coarser than a pixel: fine texture, or noise that is correlated between neighbours, as "
    "after "
    "JPEG, demosaicing or resizing. Most of such noise stays. To remove it, train on pairs of noisy frames.";

/// From the picture's flattest blocks. It is 0 where there is none to measure.
PictureNoise estimate_noise(const Raster& picture);
/// Gaussian noise of `sigma` where that is given, and else the estimate.
PictureNoise noise_of(const Raster& picture, std::optional<double> sigma);
/// Such as "Gaussian noise of 24.8".
std::string describe(const PictureNoise& noise);

/// What good pictures look like around each pixel, and how far they stray from that.
struct Texture {
  float centre = 0;  ///< The pictures' mean and standard deviation.
  float spread = 1;
  Matrix whitening;  ///< Of a pixel's statistics.
  Matrix centres;    ///< Of clusters of whitened statistics.
  /// Gumbel's distribution of the logarithm of a held-out block's greatest distance.
  float location = 0;
  float scale = 1;
};

/// A plain value: any number of threads can use one at once. A part that was not trained is empty.
struct PatchModel {
  std::size_t side = 0;
  std::size_t channels = 1;  ///< A grey model takes a colour picture channel by channel.
  Depth depth = Depth::float32;
  Config config;
  Parameters denoiser;
  float paired_sigma = 0;  ///< The typical difference within pairs, if it learnt from those.
  Parameters inpainter;
  std::optional<Texture> texture;
};

struct PatchJob {
  Pictures pictures;
  /// The same scenes, clean or with noise of their own.
  std::optional<Pictures> targets;
  std::optional<std::size_t> side;
  Options options;              ///< Only those that `suit_patches`.
  std::optional<double> sigma;  ///< Of Gaussian noise, in place of each picture's estimate.
  bool denoises = true;
  bool inpaints = true;
  bool inspects = true;
};

/// Whether they are few and large, or of mixed sizes, and so no use as rows of one width. Any but thumbnails
/// do if they are frames of a stack, or if the job `is_to_restore` them.
bool suit_patches(const Pictures& pictures, bool is_to_restore = false);
/// Whether nothing is given but seed, epochs, units, depth, batch_size and learning_rate.
bool suit_patches(Options options);

/// The same input and thread count give the same model bit for bit.
PatchModel train(const PatchJob& job, const Context& context = {});

/// Throws InputError unless the model can take each of the pictures.
void require_suited(const PatchModel& model, const Pictures& pictures);

/// Lost pixels stay lost. A model of pairs knows its noise, and ignores `noise`.
Raster denoise(const PatchModel& model, Raster picture, const PictureNoise& noise,
               const Context& context = {});
/// Gaussian noise of a known strength.
PictureNoise gaussian_noise(double sigma, std::size_t channels);

/// `pictures` with NaN wherever a mask is not 0: one for all, or one for each. Throws InputError unless their
/// sizes agree.
Pictures masked(const Pictures& pictures, const Pictures& masks);
/// Fills the lost pixels, and changes no other.
Raster inpaint(const PatchModel& model, Raster picture, const Context& context = {});

struct Inspection {
  /// How far each pixel's surroundings lie from any in the good pictures. Their worst are about 1.
  Raster map;
  float score = 0;     ///< The greatest of those.
  double p_value = 1;  ///< How often a good picture of this size scores at least as high.
};

Inspection inspect(const PatchModel& model, Raster picture, const Context& context = {});

std::string serialize(const PatchModel& model);
PatchModel deserialize_patch_model(std::string_view bytes, std::string_view name = "the model");
void save(const PatchModel& model, const std::filesystem::path& path);
PatchModel load_patch_model(const std::filesystem::path& path);
bool holds_patch_model(const std::filesystem::path& path);

}  // namespace cda
