#pragma once

#include <optional>
#include <string_view>

#include "cda/tasks.h"

namespace cda {

/// Why `denoise` gives the model's rows one pass, or nothing if their noise can be judged.
std::optional<std::string_view> reason_for_one_pass(const Model& model, const DenoiseOptions& options = {});

/// One pass through the network, in the schema's order and the input's units.
Matrix reconstructed(const Layer& layer, const Conformed& input, const Context& context);

}  // namespace cda
