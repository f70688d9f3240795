#pragma once

// Include this before Highway, in a file that is compiled once for each instruction set.

// Only the builds that `choose_build` knows are made. Highway gives a better set a lower bit, and Arm's start
// at bit 15, so this also leaves out those that later releases add above AVX-512 and NEON. Arrays of vectors
// need a size that is known when compiling, which rules out SVE and RVV.
#define HWY_DISABLED_TARGETS ((HWY_AVX3 - 1) | HWY_SSSE3 | (HWY_NEON - (1LL << 15)) | HWY_RVV)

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
