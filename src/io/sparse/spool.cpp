#include "io/sparse/spool.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "cda/error.h"
#include "data/computed.h"
#include "io/open_file.h"

namespace cda {
namespace {

constexpr std::size_t most_held_entries = 1 << 24;

}  // namespace

void SparseSpool::add(std::size_t row, std::uint32_t column, float value) {
  if (!std::isfinite(value)) {
    throw InputError(fmt::format("{} has {} at row {}, column {} (counted from 1). Replace that value.",
                                 name_, value, row + 1, column + 1));
  }
  if (starts_.size() <= row) starts_.resize(row + 1, size_);
  if (held_.size() == most_held_entries) spill();
  held_.push_back({column, value});
  ++size_;
  range_ = {std::min(range_.min, value), std::max(range_.max, value),
            range_.whole && value == std::trunc(value)};
}

void SparseSpool::spill() {
  if (!file_) file_ = temporary_file();
  file_->append({reinterpret_cast<const char*>(held_.data()), held_.size() * sizeof(Entry)});
  held_.clear();
}

Rows SparseSpool::rows(std::size_t count) && {
  starts_.resize(count + 1, size_);
  if (file_) {
    spill();
    held_.shrink_to_fit();
  }
  const RowSource::Facts facts{
      .count = count, .width = width_, .range = range_, .is_sparse = true, .is_streamed = file_ != nullptr};
  auto read = [starts = std::move(starts_), held = std::move(held_), file = file_](std::size_t row,
                                                                                   std::span<float> out) {
    std::ranges::fill(out, 0.0F);
    std::array<Entry, 2048> buffer;
    for (std::uint64_t first = starts[row]; first < starts[row + 1]; first += buffer.size()) {
      const std::size_t size = std::min<std::uint64_t>(buffer.size(), starts[row + 1] - first);
      if (file)
        file->read(first * sizeof(Entry), {reinterpret_cast<char*>(buffer.data()), size * sizeof(Entry)});
      for (const Entry& entry : std::span(file ? buffer.data() : &held[first], size))
        out[entry.column] += entry.value;
    }
  };
  return Rows(computed_source(facts, std::move(read)), name_);
}

}  // namespace cda
