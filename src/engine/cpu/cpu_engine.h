#pragma once

#include "engine/engine.h"

namespace cda {

/// oneDNN for the products, Highway for the rest, and OpenMP across cores.
std::unique_ptr<Engine> make_cpu_engine(const Network& network, EngineState state);

}  // namespace cda
