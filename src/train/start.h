#pragma once

#include "cda/context.h"
#include "cda/model.h"
#include "engine/engine.h"

namespace cda {

/// Settles the options for `rows`, and tells the user what came of them.
Config choose_config(const Options& options, const Rows& rows, const Context& context);

/// A model with its preparation fitted to `rows`, and seeded initial weights.
Model untrained_model(const Rows& rows, const Config& config, const Context& context);

/// `rows` as the layer's network trains on them. Throws InputError if it cannot.
Examples examples_for(const Layer& layer, const Rows& rows, const Context& context);

}  // namespace cda
