#include "tasks/filter_measures.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "model/parameters.h"
#include "prepare/preparation.h"

namespace cda {
namespace {

// Around these values, filters stop looking like noise.
constexpr double unturned_cosine = 0.5;
constexpr double weak_length = 0.5;
constexpr double strong_quantile = 0.9;

double inner_product(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(), std::multiplies<double>());
}

/// Interpolates between neighbours.
std::optional<double> quantile_of(std::vector<double> values, double share) {
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], place - std::floor(place));
}

// A unit with weights w, which started from w₀, is undertrained if it is
//   unturned:  w · w₀ ≥ ½ ‖w‖ ‖w₀‖,   or weak:  ‖w‖ < ½ of the layer's 90th percentile of ‖w‖.
// Plain SGD amplifies an idle unit's initial noise, and Adam swaps it for fainter noise, so it takes both.
std::vector<bool> undertrained_units(const Layer& layer) {
  const Matrix& weights = layer.parameters.encoder;
  const Matrix initial = initial_parameters(layer.config, weights.cols()).encoder;
  const auto length = [](std::span<const float> w) { return std::sqrt(inner_product(w, w)); };
  std::vector<double> lengths(weights.rows());
  for (std::size_t unit = 0; unit < lengths.size(); ++unit) lengths[unit] = length(weights.row(unit));
  const double strong = quantile_of(lengths, strong_quantile).value();

  std::vector<bool> undertrained(weights.rows());
  for (std::size_t unit = 0; unit < lengths.size(); ++unit) {
    const bool is_unturned = inner_product(weights.row(unit), initial.row(unit)) >=
                             unturned_cosine * lengths[unit] * length(initial.row(unit));
    undertrained[unit] = is_unturned || lengths[unit] < weak_length * strong;
  }
  return undertrained;
}

/// The filters on the layer's standardised inputs, so that no column's unit of measurement counts.
Matrix unit_free_filters(const Layer& layer) {
  Preparation preparation = layer.preparation;
  preparation.spread = {};
  return in_input_space(preparation, layer.parameters.encoder);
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

// The radius of gyration √(Σ m |p − p̄|² / Σ m) of pixels p with masses m = (Σ over channels of w²)².
// With masses of w², a faint floor of noise over the whole picture would outweigh a small filter.
double radius_of(std::span<const float> filter, const ImageShape& shape) {
  const std::size_t pixels = shape.height * shape.width;
  double total = 0;
  double sum_x = 0;
  double sum_y = 0;
  double sum_squares = 0;
  for (std::size_t y = 0, pixel = 0; y < shape.height; ++y) {
    for (std::size_t x = 0; x < shape.width; ++x, ++pixel) {
      double energy = 0;
      for (std::size_t channel = 0; channel < shape.channels; ++channel) {
        const double w = filter[shape.planar ? channel * pixels + pixel : pixel * shape.channels + channel];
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

}  // namespace

std::optional<ImageShape> picture_shape(const Model& model, const Rows* rows) {
  const std::optional<ImageShape> shape = !model.image && rows != nullptr ? rows->image() : model.image;
  // An array of short or long series also has two dimensions, but makes no picture.
  constexpr std::size_t max_aspect = 4;
  const bool is_picture =
      shape && shape->height <= max_aspect * shape->width && shape->width <= max_aspect * shape->height;
  return is_picture ? shape : std::nullopt;
}

std::vector<BlockStatistics> measure_filters(const Model& model, const std::optional<ImageShape>& picture) {
  std::vector<BlockStatistics> blocks;
  for (std::size_t k = 0; k < model.layers.size(); ++k) {
    const Layer& layer = model.layers[k];
    const std::vector<double> levels = trained_levels(layer);
    const std::vector<bool> undertrained = undertrained_units(layer);
    const Matrix filters = unit_free_filters(layer);
    for (std::size_t s = 0, first = 0; s < levels.size(); first += layer.config.units[s++]) {
      const std::size_t units = layer.config.units[s];
      std::vector<double> radii;
      std::vector<double> inputs;
      for (std::size_t unit = first; unit < first + units; ++unit) {
        if (undertrained[unit]) continue;
        if (k == 0 && picture) radii.push_back(radius_of(filters.row(unit), *picture));
        inputs.push_back(effective_inputs_of(filters.row(unit)));
      }
      blocks.push_back(
          {.layer = k + 1,
           .block = s + 1,
           .units = units,
           .noise = levels[s],
           .undertrained = static_cast<double>(units - inputs.size()) / static_cast<double>(units),
           .radius = quantile_of(radii, 0.5),
           .effective_inputs = quantile_of(inputs, 0.5)});
    }
  }
  return blocks;
}

}  // namespace cda
