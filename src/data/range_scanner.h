#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "cda/rows.h"

namespace cda {

/// Finds the range of row-major values that arrive in parts.
class RangeScanner {
 public:
  RangeScanner(std::size_t width, std::string name) : width_(width), name_(std::move(name)) {}

  void add(std::span<const std::uint8_t> values);
  /// Throws InputError, naming the cell, for an infinite value.
  void add(std::span<const float> values);
  ValueRange range() const;

 private:
  std::size_t width_;
  std::string name_;
  std::size_t seen_ = 0;
  ValueRange range_{std::numeric_limits<float>::max(), std::numeric_limits<float>::lowest()};
};

}  // namespace cda
