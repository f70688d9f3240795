#pragma once

#include <memory>
#include <span>

#include "cda/rows.h"

namespace cda {

/// Rows that `read(row, out)` works out whenever they are used. `RowSource::read` has the rules.
template <class Read>
std::shared_ptr<const RowSource> computed_source(const RowSource::Facts& facts, Read read) {
  struct Computed final : RowSource {
    Computed(const Facts& given, Read work) : compute(std::move(work)) { facts_ = given; }
    void read(std::size_t row, std::span<float> out) const override { compute(row, out); }
    Read compute;
  };
  return std::make_shared<Computed>(facts, std::move(read));
}

/// The facts of rows that are computed from `rows`, one from each, and have `width` columns.
inline RowSource::Facts facts_like(const Rows& rows, std::size_t width) {
  const RowSource::Facts& facts = rows.source().facts();
  return {.count = rows.count(),
          .width = width,
          .range = rows.range(),
          .is_sparse = facts.is_sparse,
          .is_streamed = facts.is_streamed};
}

}  // namespace cda
