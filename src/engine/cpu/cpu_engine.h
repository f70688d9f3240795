#pragma once

#include "engine/engine.h"

namespace cda {

/// oneDNN for the products, Highway for the rest, and OpenMP across cores.
/// With a team, all of its ranks must take the same steps, each with an engine of its own.
std::unique_ptr<Engine> make_cpu_engine(const EngineSetup& setup, const EngineState& state,
                                        Team* team = nullptr);

}  // namespace cda
