#include "core/simd.h"

#include <hwy/targets.h>
#include <oneapi/dnnl/dnnl.h>

namespace cda {
namespace {

bool usable(std::int64_t target, dnnl_cpu_isa_t isa) {
  return (hwy::SupportedTargets() & target) != 0 && (dnnl_get_effective_cpu_isa() & isa) == isa;
}

}  // namespace

InstructionSet instruction_set() {
  static const InstructionSet best = usable(HWY_AVX3, dnnl_cpu_isa_avx512_core) ? InstructionSet::avx512
                                     : usable(HWY_AVX2, dnnl_cpu_isa_avx2)      ? InstructionSet::avx2
                                     : usable(HWY_SSE4, dnnl_cpu_isa_sse41)     ? InstructionSet::sse4
                                                                                : InstructionSet::baseline;
  return best;
}

const char* instruction_set_name() {
  const std::array names{"AVX-512", "AVX2", "SSE4", hwy::TargetName(HWY_STATIC_TARGET)};
  return names[static_cast<std::size_t>(instruction_set())];
}

}  // namespace cda
