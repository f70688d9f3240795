#pragma once

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstddef>
#include <new>

#include "cda/matrix.h"

namespace cda {

/// Values that start where any vector may be loaded from.
template <class T>
using Aligned = hwy::AlignedFreeUniquePtr<T[]>;

/// Null for a count of 0.
template <class T = float>
Aligned<T> aligned_zeros(std::size_t count) {
  if (count == 0) return {};
  Aligned<T> values = hwy::AllocateAligned<T>(count);
  if (!values) throw std::bad_alloc();
  detail::prefer_huge_pages(values.get(), count * sizeof(T));
  std::fill_n(values.get(), count, T{});
  return values;
}

}  // namespace cda
