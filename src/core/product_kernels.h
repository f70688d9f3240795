#pragma once

#include <cstddef>

namespace cda {

/// Floats that someone else owns. One of the steps is 1.
struct Strided {
  const float* data;
  std::size_t row_step;
  std::size_t col_step = 1;

  Strided from(std::size_t row, std::size_t col) const {
    return {data + row * row_step + col * col_step, row_step, col_step};
  }
};

/// out (+)= a b, where a is rows × depth and b is depth × cols.
struct LongProduct {
  static constexpr std::size_t most_rows = 336;
  static constexpr std::size_t scratch_floats = 110'000;

  /// Factors this long don't stay in the first cache. oneDNN waits for them, where our kernel fetches them as
  /// it works. A few rows don't repay packing b.
  static bool pays(std::size_t rows, std::size_t depth, std::size_t cols) {
    constexpr std::size_t few_rows = 48;
    return rows > few_rows && depth >= 16 && cols >= 16 && (depth >= 256 || cols >= 1024);
  }

  Strided a;
  Strided b;
  std::size_t rows;  ///< At most `most_rows`.
  std::size_t depth;
  std::size_t cols;
  bool adds;
  float* out;
  std::size_t out_stride;
};

/// On the calling thread. `scratch` has room for `LongProduct::scratch_floats`.
void compute(const LongProduct& product, float* scratch);

}  // namespace cda
