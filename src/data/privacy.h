#pragma once

#include <algorithm>
#include <cstddef>

namespace cda {

/// A model keeps no category or extreme that fewer of its `rows` than this share. In a tiny table, a floor of
/// five would leave nothing to learn.
constexpr std::size_t least_group(std::size_t rows) {
  return rows < 20 ? 1 : std::clamp<std::size_t>(rows / 20, 2, 5);
}

}  // namespace cda
