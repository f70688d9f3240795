#pragma once

// A step's work on one row. What has no kernel here runs its equations in model/, in float64.

#include <optional>

#include "engine/engine.h"
#include "model/layer.h"

namespace cda::cpu {

/// noisy ← corrupt(clean), for the data's row `index` as `group` sees it.
void corrupt_row(const EngineSetup& setup, const Rows& inputs, const Step& step, const Group& group,
                 std::size_t index, const float* clean, float* noisy);

/// y ← layer(x), for a layer without parameters. y may be x.
void forward_row(const Layer& layer, const std::optional<Key>& key, const float* x, float* y);

/// Replaces dL/dy by dL/dx for that.
void backward_row(const Layer& layer, const std::optional<Key>& key, const float* x, float* delta);

/// Returns the loss of the targets `x`, and replaces the outputs a by scale · dL/da. If there are `seen`
/// inputs, the targets that they reveal become 0. `scratch` has room for a row.
float loss_and_error(const Network& network, float* x, const float* seen, float scale, float* a,
                     float* scratch);

/// Replaces outputs by the means of their likelihoods.
void to_means(const Network& network, float* a, float* scratch);

}  // namespace cda::cpu
