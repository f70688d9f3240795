// A module that takes the CUDA one's place, for tests of the command.

#include <cstdlib>

#include "host_gpu.h"

namespace {

int setting(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : usual;
}

}  // namespace

cda::gpu::Gpu* cda_open_gpu_2() {
  cda::gpu::require_driver(setting("STAND_IN_DRIVER", 13'000), 13'000);
  return new cda::test::HostGpu(setting("STAND_IN_BYTES", 1 << 30));
}
