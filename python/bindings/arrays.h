#pragma once

#include <nanobind/ndarray.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cda/matrix.h"
#include "cda/rows.h"

namespace cda::python {

namespace nb = nanobind;

template <class T>
using InputArray = nb::ndarray<nb::numpy, const T, nb::c_contig, nb::device::cpu>;
using OutputArray = nb::ndarray<nb::numpy, float, nb::ndim<2>>;

template <class Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release release;
  return work();
}

/// Views the items of an array of rank 2 or more as rows, without copying, and keeps the array alive.
template <class T>
Rows to_rows(const InputArray<T>& array, const std::string& name) {
  std::vector<std::size_t> item;
  std::size_t width = 1;
  for (std::size_t axis = 1; axis < array.ndim(); ++axis) {
    item.push_back(array.shape(axis));
    width *= item.back();
  }
  return Rows(std::span<const T>(array.data(), array.size()), width, std::make_shared<InputArray<T>>(array),
              name, ImageShape::of(item));
}

/// Hands a matrix over to NumPy without copying.
inline OutputArray to_array(Matrix matrix) {
  auto held = std::make_unique<Matrix>(std::move(matrix));
  const nb::capsule owner(held.get(), [](void* pointer) noexcept { delete static_cast<Matrix*>(pointer); });
  Matrix& values = *held.release();
  return OutputArray(values.data(), {values.rows(), values.cols()}, owner);
}

template <class T>
using OutputVector = nb::ndarray<nb::numpy, T, nb::ndim<1>>;

template <class T>
OutputVector<T> to_vector(std::vector<T> values) {
  auto held = std::make_unique<std::vector<T>>(std::move(values));
  const nb::capsule owner(held.get(),
                          [](void* pointer) noexcept { delete static_cast<std::vector<T>*>(pointer); });
  std::vector<T>& kept = *held.release();
  return OutputVector<T>(kept.data(), {kept.size()}, owner);
}

inline nb::bytes to_bytes(const std::string& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

inline std::string_view view(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

}  // namespace cda::python
