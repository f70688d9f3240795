#pragma once

#include <algorithm>

#include "cda/matrix_writer.h"
#include "cda/model.h"

namespace cda {

/// Black and white on a model's scale.
struct PixelRange : Shades {
  bool is_firm = true;  ///< No pixel can lie outside. Otherwise it is only the extent of the training rows.

  Shades times(float factor) const { return {black * factor, white * factor}; }
};

inline PixelRange pixel_range(const Model& model) {
  const Layer& layer = model.layers.front();
  if (model.schema.scale == Scale::bytes || model.schema.scale == Scale::sixteen_bits) return {};
  if (layer.outline.mean.empty()) return {.is_firm = false};
  const float low = std::ranges::min(layer.outline.lowest.values());
  const float high = std::ranges::max(layer.outline.highest.values());
  if (model.schema.image && low >= 0 && (high <= 1 || high == model.schema.white))
    return {{0, std::max(high, 1.0F)}};
  return {{low, high}, false};
}

}  // namespace cda
