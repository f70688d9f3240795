#include "train/material.h"

#include "prepare/preparation.h"
#include "prepare/scale.h"

namespace cda {
namespace {

Rows joined(const Rows& rows, const Rows& more, const Preparation& preparation) {
  const Scale scale = preparation.scale;
  return lined_up(preparation, rows)
      .followed_by(
          lined_up(preparation, more).divided_by(divisor_for(scale, more) / divisor_for(scale, rows)));
}

}  // namespace

Material Material::select(const std::vector<std::size_t>& indices) const {
  return {data.select(indices), targets ? std::optional(targets->select(indices)) : std::nullopt};
}

Material Material::followed_by(const Material& more, const Preparation& preparation) const {
  return {{joined(data.rows, more.data.rows, preparation)},
          targets ? std::optional(joined(*targets, *more.targets, preparation)) : std::nullopt};
}

Examples Material::examples_for(const Layer& layer, const Context& context) const {
  const Preparation& preparation = layer.preparation;
  const Rows given = scaled(preparation, data.rows);
  const Rows inputs = prepare(preparation, given, context);
  const bool inputs_are_targets =
      !targets && layer.config.loss != Loss::multinomial && layer.config.loss != Loss::by_column;
  Examples examples{inputs,
                    inputs_are_targets
                        ? inputs
                        : prepare_targets(preparation, scaled(preparation, clean_rows()), given, context)};
  if (layer.config.loss == Loss::cross_entropy) require_unit_range(examples.targets);
  return examples;
}

}  // namespace cda
