#pragma once

#include <cstdint>
#include <span>

#include "cda/rows.h"
#include "io/pictures/pixels.h"

namespace cda {

/// Stretches `pixels` to `shape`, in `out`: each new pixel is the mean of the area that it covers.
/// Grey becomes three equal colours, and colours become their luma. Results are whole numbers up to `white`.
template <class T>
void resize_into(const Pixels& pixels, const ImageShape& shape, std::uint32_t white, std::span<T> out);

}  // namespace cda
