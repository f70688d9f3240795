#pragma once

#include "engine/engine.h"

namespace cda {

/// Plain float64 on one thread: what the other engines are held against.
std::unique_ptr<Engine> make_reference_engine(const Network& network, const EngineState& state);

}  // namespace cda
