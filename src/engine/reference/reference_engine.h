#pragma once

#include "engine/engine.h"

namespace cda {

/// Plain float64 on one thread: what the other engines are held against.
std::unique_ptr<Engine> make_reference_engine(const EngineSetup& setup, const EngineState& state);

}  // namespace cda
