#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "cda/context.h"
#include "cda/images.h"
#include "cda/matrix.h"
#include "cda/model.h"

namespace cda {

struct SampleOptions {
  std::size_t steps = 4;  ///< Of corrupting and reconstructing. 0 gives the chain's start.
  std::uint64_t seed = 0;
};

/// New rows like the training rows and on their scale, each from a chain of its own through the first layer.
/// Throws InputError for a model that learnt from pairs, or from counts.
Matrix sample(const Model& model, std::size_t count, const SampleOptions& options = {},
              const Context& context = {});

/// How to draw samples. Empty unless the model is of images.
std::optional<ImageFormat> sample_format(const Model& model);

/// The shape that the training rows came in. Empty if they were flat.
std::optional<ImageShape> sample_shape(const Model& model);

}  // namespace cda
