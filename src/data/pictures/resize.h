#pragma once

#include <cstdint>
#include <span>

#include "cda/rows.h"
#include "data/pictures/decode.h"

namespace cda {

/// Stretches `pixels` to `shape`, in `out`: each new pixel is the mean of the area that it covers.
/// Grey becomes three equal colours, and colours become their luma.
void resize_into(const Pixels& pixels, const ImageShape& shape, std::span<std::uint8_t> out);

}  // namespace cda
