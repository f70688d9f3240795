#pragma once

#include <optional>

#include "cda/context.h"
#include "cda/images.h"
#include "cda/matrix.h"
#include "cda/model.h"
#include "cda/rows.h"

namespace cda {

struct DenoiseOptions {
  /// The standard deviation of the images' Gaussian noise, in their own units. By default each one's is
  /// estimated.
  std::optional<double> sigma;
  /// Return the network's reconstruction after one pass, however clean a row looks.
  bool one_pass = false;
};

/// The clean rows behind noisy ones, on the scale that they were given in. Images are changed as much as
/// their own noise calls for, and clipped to the range of pixels. Other rows, and all rows of a model that
/// learnt from pairs, get one pass. docs/denoise.md has the method.
Matrix denoise(const Model& model, const Rows& rows, const DenoiseOptions& options = {},
               const Context& context = {});

/// How to draw what `denoise` makes of `rows`. Empty unless they or the model are of images.
std::optional<ImageFormat> denoised_format(const Model& model, const Rows& rows);

}  // namespace cda
