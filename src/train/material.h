#pragma once

#include <optional>

#include "cda/context.h"
#include "cda/data.h"
#include "cda/model.h"
#include "engine/engine.h"

namespace cda {

/// Conformed rows that a layer trains or validates on.
struct Material {
  Dataset data;
  std::optional<Rows> targets;

  Material select(const std::vector<std::size_t>& indices) const;
  /// These rows and targets, then those of `more`. It has no labels.
  Material followed_by(const Material& more) const;
  const Rows& clean_rows() const { return targets ? *targets : data.rows; }

  /// As the layer's network trains on them. Throws InputError if it cannot.
  Examples examples_for(const Layer& layer, const Context& context) const;
};

}  // namespace cda
