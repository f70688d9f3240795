#pragma once

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// The features of `rows` along their two principal components.
Matrix feature_map(const Model& model, const Rows& rows, const Context& context);

}  // namespace cda
