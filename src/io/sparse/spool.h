#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cda/rows.h"

namespace cda {

class OpenFile;

/// Gathers sparse rows in memory or, once they are many, in a file without a name.
class SparseSpool {
 public:
  struct Entry {
    std::uint32_t column;
    float value;
  };

  SparseSpool(std::size_t width, std::string name) : width_(width), name_(std::move(name)) {}

  /// Rows come in order. Entries of one cell add up. Throws InputError for a value that is not finite.
  void add(std::size_t row, std::uint32_t column, float value);
  Rows rows(std::size_t count) &&;

 private:
  void spill();

  std::size_t width_;
  std::string name_;
  ValueRange range_;
  std::vector<std::uint64_t> starts_;
  std::vector<Entry> held_;
  std::shared_ptr<OpenFile> file_;
  std::uint64_t size_ = 0;
};

}  // namespace cda
