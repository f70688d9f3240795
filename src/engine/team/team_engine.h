#pragma once

#include <memory>

#include "engine/engine.h"

namespace cda {

/// A CPU engine whose steps the context's team shares, on the rows that were last dealt. Throws InputError if
/// the context asks for another device.
std::unique_ptr<Engine> make_team_engine(const EngineSetup& setup, const EngineState& state,
                                         const Context& context);

}  // namespace cda
