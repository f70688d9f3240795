#pragma once

#include <cstdint>
#include <vector>

#include "cda/data.h"
#include "core/random.h"

namespace cda {

/// The positions `first` … `first + count` of a random order of `total` indices, as far as there are any,
/// sorted.
std::vector<std::size_t> random_indices(Key key, std::size_t total, std::size_t count, std::size_t first = 0);

/// At most `count` of the rows, picked by the seed.
Rows sample_of(const Rows& rows, std::size_t count, std::uint64_t seed);

/// At most `count` of the rows, from all over.
Rows evenly_spaced(const Rows& rows, std::size_t count);

/// The rows from `first` on, at most `count` of them.
Rows slice_of(const Rows& rows, std::size_t first, std::size_t count);

/// The rows that have a label.
Dataset labelled(const Dataset& data);

}  // namespace cda
