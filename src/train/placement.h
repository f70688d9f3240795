#pragma once

#include <memory>

#include "engine/engine.h"

namespace cda {

/// The engine for a long run of steps: the context's team shares it, and `auto` may put it on a GPU.
/// If `says_where`, a note tells what `auto` chose, and why.
std::unique_ptr<Engine> make_training_engine(const Network& network, EngineState state, bool says_where,
                                             const Context& context);

}  // namespace cda
