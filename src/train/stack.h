#pragma once

// How rows pass up through layers. A layer takes the features of the one below, except that of thresholded
// units it takes  log(|W x + b| / response_spread + 0.3).  After them come relay · x, if there is a relay,
// where x are the prepared inputs of the layer below.

#include <span>

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

constexpr float response_floor = 0.3F;

/// `count` of the layers' features side by side, from `first` on, for conformed `rows`.
Matrix encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                    const Context& context);

/// The same, handed to `take` a chunk of rows at a time.
void encode_stack(std::span<const Layer> layers, const Rows& rows, std::size_t first, std::size_t count,
                  const Context& context, const std::function<void(const Matrix&)>& take);

/// What the layer above `layer` takes for its `inputs`. Fits the layer's response_spread, if it lacks one.
Rows rows_above(Layer& layer, const Rows& inputs, const Context& context);

}  // namespace cda
