#pragma once

#include "cda/schema.h"

namespace cda {

constexpr float byte_white = 255;

/// What `rows` are divided by to reach the model's scale. Integers and files say their depth. Floats are in
/// training's units unless a row itself shows otherwise. Throws InputError if two rows disagree.
float pixel_divisor(const Schema& schema, const Rows& rows);

}  // namespace cda
