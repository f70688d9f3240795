#pragma once

// Include this before Highway, in a file that is compiled once for each instruction set.

// Arrays of vectors need a size that is known when compiling, so Arm uses NEON. The other sets add nothing.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#include <array>
#include <cstddef>

/// The build of `function` for `instruction_set()`.
#define CDA_FOR_THIS_PROCESSOR(function)                                               \
  cda::choose_build(std::array<decltype(&HWY_STATIC_DISPATCH(function)), 4>{           \
      HWY_CHOOSE_AVX3(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_SSE4(function), \
      &HWY_STATIC_DISPATCH(function)})

namespace cda {

enum class InstructionSet { avx512, avx2, sse4, baseline };

/// The best that the processor has and ONEDNN_MAX_CPU_ISA allows, so that one setting caps all arithmetic.
InstructionSet instruction_set();
const char* instruction_set_name();

template <class Function>
Function choose_build(const std::array<Function, 4>& builds) {
  const Function best = builds[static_cast<std::size_t>(instruction_set())];
  return best != nullptr ? best : builds.back();
}

}  // namespace cda
