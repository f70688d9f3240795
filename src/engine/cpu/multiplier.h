#pragma once

#include <cstddef>
#include <memory>

#include "engine/cpu/panel.h"

namespace cda::cpu {

bool has_bf16_products();

enum class Write { replace, add };

/// One thread's matrix products. Thin ones have kernels of our own. For any other shape,
/// oneDNN's kernel is made at its first use, and then kept.
class Multiplier {
 public:
  Multiplier();
  Multiplier(Multiplier&&) noexcept;
  ~Multiplier();

  /// out = a b, or out += a b, on the rows of `out` from `first_row` on. Call it under ThreadLimit(1).
  void multiply(const View& a, const View& b, Panel& out, std::size_t first_row, Write write);

  /// The same for any part of a panel, which leaves the thin kernels out.
  void multiply(const View& a, const View& b, float* out, std::size_t stride, Write write);

 private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace cda::cpu
