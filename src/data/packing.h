#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "cda/rows.h"

namespace cda {

/// How dense rows lie in a GPU's memory, or on their way to another process: bytes stay bytes.
struct Packing {
  std::size_t width = 0;
  bool as_bytes = false;
  float divisor = 1;  ///< Of the bytes.

  static Packing of(const Rows& rows) {
    return {rows.width(), rows.holds_bytes(), rows.holds_bytes() ? rows.divisor() : 1};
  }

  constexpr std::size_t row_bytes() const { return width * (as_bytes ? 1 : sizeof(float)); }

  /// What `Rows::read` gives, bit for bit.
  constexpr float value(const void* packed, std::size_t place, std::size_t column) const {
    const std::size_t index = place * width + column;
    if (!as_bytes) return static_cast<const float*>(packed)[index];
    return static_cast<float>(static_cast<const std::uint8_t*>(packed)[index]) / divisor;
  }

  std::vector<std::uint8_t> pack(const Rows& rows, std::span<const std::size_t> indices) const {
    std::vector<std::uint8_t> packed(indices.size() * row_bytes());
    std::vector<float> row(width);
    for (std::size_t i = 0; i < indices.size(); ++i) {
      rows.read(indices[i], row);
      std::uint8_t* out = &packed[i * row_bytes()];
      if (as_bytes) {
        std::ranges::transform(
            row, out, [this](float x) { return static_cast<std::uint8_t>(std::lrint(x * divisor)); });
      } else {
        std::memcpy(out, row.data(), row_bytes());
      }
    }
    return packed;
  }
};

}  // namespace cda
