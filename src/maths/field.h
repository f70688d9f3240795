#pragma once

#include <cstddef>
#include <cstdint>

#include "core/random.h"

namespace cda {

/// The inputs and outputs that make up one column of a table: perhaps a value, then some classes. All classes
/// of a gap are 0. A row of counts is one field, with a class for each column.
struct Field {
  std::size_t first = 0;
  bool has_value = false;
  std::size_t classes = 1;

  constexpr std::size_t first_class() const { return first + (has_value ? 1 : 0); }
  constexpr std::size_t end() const { return first_class() + classes; }
};

/// The weight of a value's squared error beside its classes' log-loss, which is several times larger.
constexpr float value_weight = 4;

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

}  // namespace cda
