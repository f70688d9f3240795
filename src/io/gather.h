#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "cda/context.h"
#include "cda/rows.h"

namespace cda {

/// Whether `width` values for each of `rows` may be in memory all at once.
bool may_be_held(const Rows& rows, std::size_t width);

/// `count` rows from `first` on, read by all threads of the current ThreadLimit.
Matrix read_in_parallel(const Rows& rows, std::size_t first, std::size_t count);

/// How to derive new rows from others, a chunk at a time.
struct Derivation {
  std::string name;       ///< Of the new rows.
  std::string_view task;  ///< For progress.
  std::size_t width = 0;
  std::function<Matrix(std::size_t first, std::size_t count)> make;
};

/// The rows derived from all `rows`: in memory if they may be held, and else in a temporary file.
Rows gathered(const Rows& rows, const Derivation& derivation, const Context& context);

}  // namespace cda
