#pragma once

#include <memory>

#include "engine/cuda/gpu.h"
#include "engine/engine.h"

namespace cda {

std::unique_ptr<Engine> make_cuda_engine(std::unique_ptr<gpu::Gpu> gpu, const EngineSetup& setup,
                                         const EngineState& state);

}  // namespace cda
