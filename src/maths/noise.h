#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cda/options.h"
#include "core/random.h"

namespace cda {

/// The definition of the noise, which every engine follows: a function of seed, step, row and column.
struct Noise {
  Corruption kind = Corruption::mask;
  std::uint64_t seed = 0;
  float pepper = 0;
  float salt = 1;

  constexpr Key key(std::uint64_t step, std::size_t stream, std::size_t row) const {
    return Key(seed, Purpose::noise).at(step).at(stream).at(row);
  }

  /// Dropout takes a row's unit j where this key's uniform(j) is below its share.
  constexpr Key dropout_key(std::uint64_t step, std::size_t row) const {
    return Key(seed, Purpose::dropout).at(step).at(row);
  }

  /// A cell has one draw for all levels, so noise nests: it is hit where u < level, or gets x + level · n.
  template <class Real = double>
  CDA_ANYWHERE Real corrupt(std::type_identity_t<Real> x, std::type_identity_t<Real> level, Key row_key,
                            std::size_t column) const {
    if (kind == Corruption::gaussian) return x + level * row_key.normal<Real>(column);
    if (row_key.uniform(column) >= static_cast<float>(level)) return x;
    if (kind == Corruption::mask) return 0;
    return (row_key.bits(column) & 1) != 0 ? salt : pepper;  // `uniform` leaves the low bits unused.
  }
};

}  // namespace cda
