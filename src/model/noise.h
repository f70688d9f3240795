#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "cda/network.h"
#include "cda/options.h"
#include "cda/rows.h"
#include "core/random.h"

namespace cda {

/// The definition of the noise, which every engine follows: a function of seed, step, row and column.
struct Noise {
  Corruption kind = Corruption::mask;
  std::uint64_t seed = 0;
  float pepper = 0;
  float salt = 1;
  float max_level = 0;

  /// A row's own level, where ν is its block's:  ν + (max_level − ν) u³.
  constexpr double level_of_row(double level, Key row_key) const {
    const float u = row_key.at(0).at(1).uniform(0);
    const auto least = static_cast<float>(level);
    return max_level > least ? least + (max_level - least) * u * u * u : level;
  }

  constexpr Key key(std::uint64_t step, std::size_t stream, std::size_t row) const {
    return Key(seed, Purpose::noise).at(step).at(stream).at(row);
  }

  constexpr Key dropout_key(std::uint64_t step, std::size_t layer, std::size_t row) const {
    return Key(seed, Purpose::dropout).at(step).at(layer).at(row);
  }

  /// Masking, Gaussian noise or salt and pepper on one cell, for host and device.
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

/// Swap noise takes a row's new values from this many others. One for each field would cost a row's reading
/// each.
constexpr std::uint32_t donor_count = 4;

/// Which of those field j takes its value from.
constexpr std::uint32_t donor_of(Key row_key, std::size_t j) {
  return row_key.bits(j) % donor_count;
}

constexpr std::size_t row_of_donor(Key row_key, std::uint32_t donor, std::size_t rows) {
  return row_key.at(donor + 1).low() % rows;
}

/// The noise of one row.
struct RowNoise {
  const Noise& noise;
  double level;
  Key key;                        ///< Cell or field j draws `key.uniform(j)` or `key.normal(j)`.
  std::span<const Field> fields;  ///< Empty where each cell stands alone.
  const Rows* donors = nullptr;   ///< The training rows. Outside training, there may be none.
};

/// One choice of the option `corruption`. The reference engine runs this, and so does the CPU engine where it
/// has no kernel.
struct NoiseKind {
  std::string_view name;
  bool level_is_share = true;  ///< Of the cells that are hit, and so below 1.
  void (*corrupt)(const RowNoise& noise, std::span<float> row);
  /// What a cell x becomes on average. Null if that is x.
  double (*mean)(const Noise& noise, double level, double x) = nullptr;
};

const NoiseKind& noise_kind(Corruption kind);

inline void corrupt(const RowNoise& noise, std::span<float> row) {
  noise_kind(noise.noise.kind).corrupt(noise, row);
}

}  // namespace cda
