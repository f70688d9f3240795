#pragma once

#include <optional>
#include <string_view>

#include "cda/matrix_writer.h"
#include "cda/model.h"

namespace cda {

/// Black and white on a model's scale.
struct PixelRange : Shades {
  bool is_firm = true;  ///< No pixel can lie outside. Otherwise it is only the extent of the training rows.

  Shades times(float factor) const { return {black * factor, white * factor}; }
};

PixelRange pixel_range(const Model& model);

/// Why `denoise` cannot judge the noise of the model's rows from neighbouring pixels, if it cannot.
std::optional<std::string_view> reason_for_one_pass(const Model& model);

}  // namespace cda
