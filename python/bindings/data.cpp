// Reading and fetching data sets.

#include "cda/data.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.h"
#include "cda/context.h"
#include "cda/error.h"
#include "cda/fetch.h"
#include "cda/schema.h"
#include "cda/text.h"
#include "interrupts.h"

namespace cda::python {
namespace {

using namespace nb::literals;

std::vector<std::size_t> array_shape(const Dataset& data) {
  const std::size_t count = data.rows.count();
  if (!data.rows.image()) return {count, data.rows.width()};
  std::vector<std::size_t> shape = data.rows.image()->dimensions();
  shape.insert(shape.begin(), count);
  return shape;
}

template <class T>
void copy_values(const Dataset& data, const nb::ndarray<T, nb::c_contig, nb::device::cpu>& out) {
  if (out.size() != data.rows.count() * data.rows.width()) throw nb::value_error("out has the wrong size");
  const nb::gil_scoped_release release;
  std::vector<long double> row(data.rows.width());
  for (std::size_t i = 0; i < data.rows.count(); ++i) {
    data.rows.read_exactly(i, row);
    std::copy(row.begin(), row.end(), out.data() + i * row.size());
  }
}

/// As NumPy spells it. An array keeps its own type where float32 would blur a column's values.
std::string type_to_hold(const Dataset& data) {
  if (data.rows.holds_bytes()) return "u1";
  const Element element = data.rows.source().facts().element;
  if (element <= Element::float32 || are_plain_numbers(infer_schema(data.rows).columns)) return "f4";
  return element == Element::float64 ? "f8" : element == Element::int64 ? "i8" : "u8";
}

}  // namespace

void bind_data(nb::module_& m) {
  nb::borrow<nb::class_<Dataset>>(m.attr("Dataset"))
      .def_prop_ro("shape", &array_shape)
      .def_prop_ro("type", &type_to_hold)
      .def_ro("warnings", &Dataset::warnings)
      .def_prop_ro("codes", [](const Dataset& self) { return self.labels.value_or(Labels{}).codes; })
      .def_prop_ro("classes", [](const Dataset& self) { return self.labels.value_or(Labels{}).classes; })
      .def_prop_ro("column_names", [](const Dataset& self) { return self.rows.names().names; })
      .def_prop_ro("row_names",
                   [](const Dataset& self) {
                     return self.row_names ? self.row_names->names : std::vector<std::string>();
                   })
      .def_ro("groups", &Dataset::groups)
      .def("copy_values", &copy_values<float>, "out"_a.noconvert())
      .def("copy_values", &copy_values<double>, "out"_a.noconvert())
      .def("copy_values", &copy_values<std::int64_t>, "out"_a.noconvert())
      .def("copy_values", &copy_values<std::uint64_t>, "out"_a.noconvert())
      .def("copy_values", &copy_values<std::uint8_t>, "out"_a.noconvert());

  m.def(
      "read_dataset",
      [](const std::filesystem::path& source, const std::string& label,
         const std::optional<std::filesystem::path>& labels, const std::vector<std::size_t>& resize,
         std::optional<std::size_t> first_index) {
        ReadOptions options{
            .label_column = label, .labels_file = labels.value_or(""), .first_index = first_index};
        if (!resize.empty()) options.resize = {resize.at(0), resize.at(1)};
        if (resize.size() > 2) options.resize->channels = resize[2];
        const Interruptible reading(raise_pending_signals);
        Dataset data = read_dataset(source, options);
        if (!are_plain_numbers(data.rows.source().columns())) {
          throw InputError(data.rows.name() +
                           " has categories, dates or long numbers, which a float32 array "
                           "cannot hold. Read it with pandas, and pass the frame.");
        }
        std::ranges::copy(data.rows.source().warnings(), std::back_inserter(data.warnings));
        std::ranges::transform(data.warnings, data.warnings.begin(), printable);
        return data;
      },
      "source"_a, "label"_a, "labels"_a, "resize"_a, "first_index"_a,
      nb::call_guard<nb::gil_scoped_release>());
  m.def(
      "fetch",
      [](const std::string& name, const std::string& mirror, bool force, const Context& context) {
        return fetch(name, {mirror, force}, context).folder;
      },
      "name"_a, "mirror"_a, "force"_a, "context"_a, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace cda::python
