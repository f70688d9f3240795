#pragma once

// Pixels come as bytes, as 16 bits or as fractions, and reach the network on one scale.

#include "cda/options.h"
#include "cda/schema.h"

namespace cda {

/// Sets the schema's scale and white, from training's `rows`.
void infer_scale(Schema& schema, const Rows& rows, const Config& config);

/// What `rows` are divided by to reach the model's scale. Integers and files say their depth. Floats are in
/// training's units unless a row itself shows otherwise. Throws InputError if two rows disagree.
float pixel_divisor(const Schema& schema, const Rows& rows);

}  // namespace cda
