#pragma once

// Pictures of the rows of a matrix.

#include <cstddef>
#include <optional>

#include "cda/matrix.h"
#include "cda/matrix_writer.h"
#include "cda/rows.h"
#include "io/png.h"

namespace cda {

/// Each row as an image, `across` to a line, with clear gaps between. Three or four channels are drawn in
/// colour, and two side by side. Without `shades`, each image has its own: 0 is grey, and its peak black or
/// white.
Picture image_sheet(const Matrix& rows, const ImageShape& shape, std::size_t across,
                    std::optional<Shades> shades);

/// One pixel for each value: blue at −`limit`, clear at 0, and orange at `limit`.
Picture heat_map(const Matrix& values, float limit);

}  // namespace cda
