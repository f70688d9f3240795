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
