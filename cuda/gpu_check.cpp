// Compares the CUDA engine with the reference. It needs none of the library's other dependencies.

#include <iostream>

#include "engine/comparison.h"
#include "engine/cuda/cuda_engine.h"
#include "engine/cuda/open.h"

namespace cda {
namespace {

std::unique_ptr<Engine> on_gpu(const EngineSetup& setup, const EngineState& state) {
  return make_cuda_engine(gpu::open_gpu(), setup, state);
}

bool passes() {
  std::vector precisions{Precision::float32};
  if (gpu::open_gpu()->has_short_formats())
    precisions.insert(precisions.end(), {Precision::tf32, Precision::bf16});
  bool passed = true;
  for (const Precision precision : precisions) {
    for (Scenario& scenario : scenarios()) {
      scenario.setup.precision = precision;
      const CheckCase result = compare_with_reference(scenario, on_gpu);
      std::cout << (result.passed ? "ok      " : "FAILED  ") << result.name << ": " << result.difference
                << "\n";
      passed = passed && result.passed;
    }
  }
  return passed;
}

}  // namespace
}  // namespace cda

int main() {
  try {
    return cda::passes() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "gpu_check: " << error.what() << "\n";
    return 2;
  }
}
