#pragma once

#include <cstdint>

#include "model/transform.h"

namespace cda {

/// The steps that `config` asks for among standardising, whitening and even contrast.
Transforms fit_scaling(const Rows& rows, const Config& config, const Context& context);

/// The rows with each wild value moved to its column's fence, so that no mean or spread gives one away.
Rows fenced(const Rows& rows, std::uint64_t seed);

}  // namespace cda
