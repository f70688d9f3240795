#pragma once

#include <zlib.h>

#include <cstdint>
#include <span>

namespace cda {

/// A running CRC-32.
class Checksum {
 public:
  template <class Range>
  void add(const Range& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty()) value_ = crc32_z(value_, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  }
  std::uint32_t value() const { return static_cast<std::uint32_t>(value_); }

 private:
  uLong value_ = 0;
};

}  // namespace cda
