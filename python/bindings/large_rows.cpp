// Rows that are never copied whole: NumPy's arrays and memory maps, and SciPy's sparse matrices.

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "arrays.h"
#include "cda/data.h"
#include "cda/sparse.h"
#include "cda/streamed.h"

namespace cda::python {
namespace {

using namespace nb::literals;

template <class T>
std::span<const T> span_of(const InputArray<T>& array) {
  return {array.data(), array.size()};
}

Rows view_sparse(const InputArray<std::int64_t>& starts, const InputArray<std::int32_t>& columns,
                 const InputArray<float>& values, std::size_t width, const std::string& name) {
  const auto arrays = std::tuple(starts, columns, values);
  return sparse_rows({span_of(starts), span_of(columns), span_of(values), width},
                     std::make_shared<decltype(arrays)>(arrays), name);
}

/// The bytes of a shared mapping of a file. Pages that were read are given back every so often: the file, or
/// the system's cache of it, still has them.
class Mapping {
 public:
  explicit Mapping(InputArray<std::uint8_t> bytes) : bytes_(std::move(bytes)) {}

  void read(std::uint64_t offset, std::span<char> out) {
    std::copy_n(bytes_.data() + offset, out.size(), out.data());
    const bool goes_on = end_.exchange(offset + out.size()) == offset;
    if ((touched_ += out.size() + (goes_on ? 0 : mapped_at_a_fault)) < most_resident) return;
    touched_ = 0;
    const std::size_t lead = reinterpret_cast<std::uintptr_t>(bytes_.data()) % sysconf(_SC_PAGE_SIZE);
    madvise(const_cast<std::uint8_t*>(bytes_.data()) - lead, lead + bytes_.size(), MADV_DONTNEED);
  }

 private:
  static constexpr std::size_t mapped_at_a_fault = 64 << 10;
  static constexpr std::size_t most_resident = 32 << 20;

  InputArray<std::uint8_t> bytes_;
  std::atomic<std::size_t> touched_ = 0;
  std::atomic<std::uint64_t> end_ = 0;
};

Rows view_in_memory(const InputArray<std::uint8_t>& bytes, const std::string& type,
                    const std::vector<std::size_t>& shape, const std::string& name) {
  return array_rows({reinterpret_cast<const char*>(bytes.data()), bytes.size()},
                    std::make_shared<InputArray<std::uint8_t>>(bytes), type, shape, name);
}

Rows view_mapped(const InputArray<std::uint8_t>& bytes, const std::string& type,
                 const std::vector<std::size_t>& shape, const std::string& name) {
  const auto mapping = std::make_shared<Mapping>(bytes);
  return streamed_rows([mapping](std::uint64_t offset, std::span<char> out) { mapping->read(offset, out); },
                       type, shape, name);
}

/// In the order that SciPy's csr_array takes them.
auto sparse_parts(const Dataset& data) {
  std::vector<float> values;
  std::vector<std::int32_t> columns;
  std::vector<std::int64_t> starts{0};
  std::vector<float> row(data.rows.width());
  for (std::size_t i = 0; i < data.rows.count(); ++i) {
    data.rows.read(i, row);
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (row[j] == 0) continue;
      values.push_back(row[j]);
      columns.push_back(static_cast<std::int32_t>(j));
    }
    starts.push_back(std::ssize(values));
  }
  return std::tuple(to_vector(std::move(values)), to_vector(std::move(columns)),
                    to_vector(std::move(starts)));
}

}  // namespace

void bind_large_rows(nb::module_& m) {
  using WithoutGil = nb::call_guard<nb::gil_scoped_release>;
  m.def("sparse_rows", &view_sparse, "starts"_a.noconvert(), "columns"_a.noconvert(), "values"_a.noconvert(),
        "width"_a, "name"_a, WithoutGil());
  m.def("array_rows", &view_in_memory, "data"_a.noconvert(), "type"_a, "shape"_a, "name"_a, WithoutGil());
  m.def("mapped_rows", &view_mapped, "data"_a.noconvert(), "type"_a, "shape"_a, "name"_a, WithoutGil());
  nb::borrow<nb::class_<Dataset>>(m.attr("Dataset"))
      .def_prop_ro("is_sparse", [](const Dataset& self) { return self.rows.source().facts().is_sparse; })
      .def("sparse_parts", &sparse_parts);
}

}  // namespace cda::python
