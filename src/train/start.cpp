#include "train/start.h"

#include <fmt/format.h>

#include <cmath>

#include "cda/error.h"
#include "model/config.h"
#include "model/option_table.h"
#include "model/parameters.h"
#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

/// Flat rows of pixels are most often square: grey, or three colour planes as in CIFAR-10.
std::optional<ImageShape> image_of(const Rows& rows) {
  if (rows.image() || !looks_like_pixels(rows)) return rows.image();
  for (const std::size_t channels : {1, 3}) {
    const std::size_t pixels = rows.width() / channels;
    const auto side = static_cast<std::size_t>(std::lround(std::sqrt(pixels)));
    if (side >= 8 && side * side * channels == rows.width())
      return ImageShape{side, side, channels, channels > 1};
  }
  return std::nullopt;
}

Matrix evenly_spaced(const Rows& rows, std::size_t count) {
  Matrix chosen(std::min(count, rows.count()), rows.width());
  for (std::size_t i = 0; i < chosen.rows(); ++i) rows.read(i * rows.count() / chosen.rows(), chosen.row(i));
  return chosen.empty() ? Matrix() : chosen;
}

}  // namespace

Config choose_config(const Options& options, const Rows& rows, const Context& context) {
  if (rows.count() == 0) throw InputError(fmt::format("{} has no rows to train on.", rows.name()));
  Config config = resolve(options, rows);
  context.note(fmt::format("preset {}{} for {} rows of {}: units {}, {} noise {}, epochs {}",
                           name_of(config.preset), options.preset == config.preset ? "" : ", chosen",
                           rows.count(), rows.width(), fmt::join(config.units, ","),
                           name_of(config.corruption), fmt::join(config.noise, ","),
                           fmt::join(config.epochs, ",")));
  return config;
}

Model untrained_model(const Rows& rows, const Config& config, const Context& context) {
  require_engine(config.precision, context);
  Layer layer{config, fit_preparation(rows, config, context)};
  layer.parameters = initial_parameters(config, layer.preparation.output_width());
  Model model{.image = image_of(rows), .examples = evenly_spaced(rows, config.examples)};
  model.layers.push_back(std::move(layer));
  return model;
}

Examples examples_for(const Layer& layer, const Rows& rows, const Context& context) {
  const Rows inputs = prepare(layer.preparation, scaled(layer.preparation, rows), context);
  if (layer.config.loss == Loss::cross_entropy) require_unit_range(inputs);
  return {inputs, inputs};
}

}  // namespace cda
