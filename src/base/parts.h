#pragma once

#include <cstddef>

namespace cda {

constexpr std::size_t divide_up(std::size_t a, std::size_t b) {
  return (a + b - 1) / b;
}

/// The start of the `index`th of `parts` near-equal parts of `count`.
constexpr std::size_t part_start(std::size_t count, std::size_t parts, std::size_t index) {
  return count * index / parts;
}

}  // namespace cda
