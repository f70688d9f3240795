#include "report/filter_measures.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "core/product.h"
#include "model/network.h"
#include "model/transform.h"

namespace cda {
namespace {

// Around these values, filters stop looking like noise.
constexpr double unturned_cosine = 0.5;
constexpr double weak_length = 0.5;
constexpr double strong_quantile = 0.9;
constexpr double like_noise = 2.0 / 3;

/// Interpolates between neighbours.
std::optional<double> quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

/// The filters on the layer's standardised inputs, so that no column's unit of measurement counts.
Matrix unit_free_filters(const Autoencoder& layer, const Matrix& weights) {
  Matrix filters = in_input_space(layer.transforms, weights);
  const Matrix spreads = column_spreads(layer.transforms);
  for (std::size_t i = 0; !spreads.empty() && i < filters.values().size(); ++i) {
    filters.values()[i] *= spreads(0, i % spreads.cols());
  }
  return filters;
}

// (Σ w²)² / Σ w⁴, which is n for equal weights on n inputs.
double effective_inputs_of(std::span<const float> filter) {
  double squares = 0;
  double fourth_powers = 0;
  for (const double w : filter) {
    squares += w * w;
    fourth_powers += w * w * w * w;
  }
  return fourth_powers > 0 ? squares * squares / fourth_powers : 0;
}

double weight_at(std::span<const float> filter, const ImageShape& shape, std::size_t pixel,
                 std::size_t channel) {
  return filter[shape.planar ? channel * shape.height * shape.width + pixel
                             : pixel * shape.channels + channel];
}

// The radius of gyration √(Σ m |p − p̄|² / Σ m) of pixels p with masses m = (Σ over channels of w²)².
// With masses of w², a faint floor of noise over the whole picture would outweigh a small filter.
double radius_of(std::span<const float> filter, const ImageShape& shape) {
  double total = 0;
  double sum_x = 0;
  double sum_y = 0;
  double sum_squares = 0;
  for (std::size_t y = 0, pixel = 0; y < shape.height; ++y) {
    for (std::size_t x = 0; x < shape.width; ++x, ++pixel) {
      double energy = 0;
      for (std::size_t channel = 0; channel < shape.channels; ++channel) {
        const double w = weight_at(filter, shape, pixel, channel);
        energy += w * w;
      }
      const double mass = energy * energy;
      total += mass;
      sum_x += mass * static_cast<double>(x);
      sum_y += mass * static_cast<double>(y);
      sum_squares += mass * static_cast<double>(x * x + y * y);
    }
  }
  if (total == 0) return 0;
  return std::sqrt(std::max(0.0, sum_squares / total - std::pow(std::hypot(sum_x, sum_y) / total, 2)));
}

// Σ (w − w′)² over the pixels that are side by side or one above the other, over Σ w².
double roughness_of(std::span<const float> filter, const ImageShape& shape) {
  double steps = 0;
  for (std::size_t pixel = 0; pixel < shape.height * shape.width; ++pixel) {
    for (std::size_t channel = 0; channel < shape.channels; ++channel) {
      const auto at = [&](std::size_t place) { return weight_at(filter, shape, place, channel); };
      if (pixel % shape.width > 0) steps += std::pow(at(pixel) - at(pixel - 1), 2);
      if (pixel >= shape.width) steps += std::pow(at(pixel) - at(pixel - shape.width), 2);
    }
  }
  return steps > 0 ? steps / inner_product(filter, filter) : 0;
}

template <class Measure>
std::vector<double> of_each_row(const Matrix& matrix, const Measure& measure) {
  std::vector<double> values(matrix.rows());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = measure(matrix.row(i));
  return values;
}

/// Tells which of a layer's units are still mostly noise. It takes three tests: plain SGD amplifies an idle
/// unit's initial noise, whereas Adam swaps it for other noise, which is often fainter.
class NoiseTests {
 public:
  NoiseTests(const Autoencoder& layer, const std::optional<ImageShape>& picture)
      : weights_(layer.tensor("encoder")),
        initial_(copy_of({initial_parameters(layer.network, layer.config, layer.config.seed).data(),
                          weights_.rows(), weights_.cols()})),
        picture_(picture) {
    const std::vector<double> lengths = of_each_row(weights_, length_of);
    // Independent blocks share no decoder, so their lengths do not compare.
    const bool are_apart = layer.config.schedule == Schedule::independent;
    for (const std::size_t units : are_apart ? layer.config.units : std::vector{weights_.rows()}) {
      const double* first = &lengths[strong_lengths_.size()];
      strong_lengths_.insert(strong_lengths_.end(), units,
                             *quantile_of({first, first + units}, strong_quantile));
    }
    // The axes of a code of cells fall in length by design.
    if (layer.config.loss == Loss::negative_binomial) std::ranges::fill(strong_lengths_, 0);
    if (!picture) return;
    const Matrix noise = unit_free_filters(layer, initial_);
    // Uniform noise is spread more evenly than the Gaussian kind, whose effective inputs are a third of all.
    noise_inputs_ = std::min(*quantile_of(of_each_row(noise, effective_inputs_of), 0.5),
                             static_cast<double>(noise.cols()) / 3);
    noise_roughness_ =
        *quantile_of(of_each_row(noise, [&](auto filter) { return roughness_of(filter, *picture); }), 0.5);
  }

  bool is_undertrained(std::size_t unit, std::span<const float> filter) const {
    return is_unturned(unit) || is_weak(unit) || is_shapeless(filter);
  }

 private:
  // w · w₀ ≥ ½ ‖w‖ ‖w₀‖, where w₀ are the weights that it started from.
  bool is_unturned(std::size_t unit) const {
    const auto now = weights_.row(unit);
    const auto start = initial_.row(unit);
    return inner_product(now, start) >= unturned_cosine * length_of(now) * length_of(start);
  }

  // ‖w‖ < ½ of the 90th percentile of ‖w‖.
  bool is_weak(std::size_t unit) const {
    return length_of(weights_.row(unit)) < weak_length * strong_lengths_[unit];
  }

  // A picture that is about as spread out and as rough as the initial ones.
  bool is_shapeless(std::span<const float> filter) const {
    return picture_ && effective_inputs_of(filter) >= like_noise * noise_inputs_ &&
           roughness_of(filter, *picture_) >= like_noise * noise_roughness_;
  }

  Matrix weights_;
  Matrix initial_;
  std::optional<ImageShape> picture_;
  std::vector<double> strong_lengths_;  ///< For each unit, what it is held against.
  double noise_inputs_ = 0;
  double noise_roughness_ = 0;
};

}  // namespace

std::optional<ImageShape> picture_shape(const Model& model, const Rows* rows) {
  const std::optional<ImageShape> shape =
      !model.schema.image && rows != nullptr ? rows->image() : model.schema.image;
  // An array of short or long series also has two dimensions, but makes no picture.
  constexpr std::size_t max_aspect = 4;
  const bool is_picture =
      shape && shape->height <= max_aspect * shape->width && shape->width <= max_aspect * shape->height;
  return is_picture ? shape : std::nullopt;
}

std::vector<BlockStatistics> measure_filters(const Model& model, const std::optional<ImageShape>& picture) {
  std::vector<BlockStatistics> blocks;
  for (std::size_t k = 0; k < model.layers.size(); ++k) {
    const Autoencoder& layer = model.layers[k];
    const std::vector<double> levels = trained_levels(layer);
    const NoiseTests tests(layer, k == 0 ? picture : std::nullopt);
    // A deep network may do well on a first layer that has hardly turned.
    const bool is_judged = layer.config.depth == 1;
    const Matrix filters = unit_free_filters(layer, layer.tensor("encoder"));
    for (std::size_t s = 0, first = 0; s < levels.size(); first += layer.config.units[s++]) {
      const std::size_t units = layer.config.units[s];
      std::vector<double> radii;
      std::vector<double> inputs;
      for (std::size_t unit = first; unit < first + units; ++unit) {
        if (is_judged && tests.is_undertrained(unit, filters.row(unit))) continue;
        if (k == 0 && picture) radii.push_back(radius_of(filters.row(unit), *picture));
        inputs.push_back(effective_inputs_of(filters.row(unit)));
      }
      blocks.push_back(
          {.layer = k + 1,
           .block = s + 1,
           .units = units,
           .noise = levels[s],
           .undertrained =
               is_judged ? static_cast<double>(units - inputs.size()) / static_cast<double>(units) : NAN,
           .radius = quantile_of(radii, 0.5),
           .effective_inputs = quantile_of(inputs, 0.5)});
    }
  }
  return blocks;
}

}  // namespace cda
