#pragma once

#include "core/random.h"

namespace cda {

/// Each of `count` molecules draws a number in [0, 1). Returns how many of those lie from `from` up to `to`.
float molecules_within(float count, float from, float to, Key key);

}  // namespace cda
