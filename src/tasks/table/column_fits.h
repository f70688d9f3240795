#pragma once

#include "cda/context.h"
#include "cda/model.h"

namespace cda {

/// Sets the model's `gaussians` from a conformed sample of its `all` training rows, and its `column_fits`
/// from those of them that some member has left `unseen`.
void fit_columns(Model& model, const Rows& training, const Rows& unseen, std::size_t all,
                 const Context& context);

}  // namespace cda
