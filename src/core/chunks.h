#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "cda/context.h"

namespace cda {

/// Calls work(first, count) on runs of rows that are long enough for quick products and short enough to stay
/// in cache, where a row takes `width` values. Reports progress, and obeys cancelling, between them.
template <class Work>
void for_each_chunk(std::size_t rows, std::size_t width, std::string_view task, const Context& context,
                    const Work& work) {
  const std::size_t chunk = std::clamp<std::size_t>(2'000'000 / width, 16, 4096);
  for (std::size_t first = 0; first < rows; first += chunk) {
    const std::size_t count = std::min(chunk, rows - first);
    work(first, count);
    context.report({task, first + count, rows});
  }
}

constexpr std::size_t divide_up(std::size_t a, std::size_t b) {
  return (a + b - 1) / b;
}

/// The start of the `index`th of `parts` near-equal parts of `count`.
constexpr std::size_t part_start(std::size_t count, std::size_t parts, std::size_t index) {
  return count * index / parts;
}

}  // namespace cda
