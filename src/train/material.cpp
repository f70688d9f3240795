#include "train/material.h"

#include "modality/checks.h"
#include "prepare/preparation.h"

namespace cda {

Material Material::select(const std::vector<std::size_t>& indices) const {
  return {data.select(indices), targets ? std::optional(targets->select(indices)) : std::nullopt};
}

Material Material::followed_by(const Material& more) const {
  return {{data.rows.followed_by(more.data.rows)},
          targets ? std::optional(targets->followed_by(*more.targets)) : std::nullopt};
}

Examples Material::examples_for(const Layer& layer, const Context& context) const {
  const Preparation& preparation = layer.preparation;
  const Rows& given = data.rows;
  require_suitable(given, layer.config.loss);
  if (targets) require_suitable(*targets, layer.config.loss);
  const Rows inputs = prepare(preparation, given, context);
  const bool inputs_are_targets =
      !targets && layer.config.loss != Loss::multinomial && layer.config.loss != Loss::by_column;
  Examples examples{inputs,
                    inputs_are_targets ? inputs : prepare_targets(preparation, clean_rows(), given, context)};
  if (layer.config.loss == Loss::cross_entropy) require_unit_range(examples.targets);
  return examples;
}

}  // namespace cda
