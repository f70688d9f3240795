// Tables from the columns of data frames, and a model's view of them.

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.h"
#include "cda/model.h"
#include "cda/table.h"

namespace cda::python {
namespace {

using namespace nb::literals;
using Numbers = nb::ndarray<nb::numpy, const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using GivenColumn =
    std::tuple<std::string, std::variant<Numbers, std::vector<std::string>>, std::optional<ColumnType>>;

void make_table(Table* self, std::vector<GivenColumn> given, const std::string& name) {
  std::vector<ColumnValues> columns;
  for (auto& [heading, values, type] : given) {
    ColumnValues& column = columns.emplace_back(ColumnValues{.name = heading, .type = type});
    if (const Numbers* numbers = std::get_if<Numbers>(&values)) {
      column.values = std::span(numbers->data(), numbers->size());
    } else {
      column.values = std::move(std::get<1>(values));
    }
  }
  new (self) Table(without_gil([&] { return Table::from_columns(columns, {}, name); }));
}

const TableLayout* layout_of(const Model& model) {
  const std::vector<Column>& columns = model.layers.front().preparation.columns;
  return columns.empty() ? nullptr : columns[0].layout.get();
}

/// scikit-learn counts and names all of training's columns but its labels, whether inputs or not.
std::size_t training_width(const Model& model) {
  const TableLayout* layout = layout_of(model);
  if (layout == nullptr) return model.input_width();
  return layout->roles.size() - std::ranges::count(layout->roles, ColumnRole::label);
}

std::vector<std::string> training_names(const Model& model) {
  const TableLayout* layout = layout_of(model);
  if (layout == nullptr) return model.column_names;
  std::vector<std::string> names;
  for (std::size_t j = 0; layout->has_header && j < layout->names.size(); ++j) {
    if (layout->roles[j] != ColumnRole::label) names.push_back(layout->names[j]);
  }
  return names;
}

}  // namespace

void bind_tables(nb::module_& m) {
  nb::enum_<ColumnType>(m, "ColumnType")
      .value("number", ColumnType::number)
      .value("whole", ColumnType::whole)
      .value("boolean", ColumnType::boolean)
      .value("category", ColumnType::category)
      .value("date", ColumnType::date);
  nb::class_<Column>(m, "Column")
      .def_ro("name", &Column::name)
      .def_ro("type", &Column::type)
      .def_ro("categories", &Column::categories)
      .def_ro("origin", &Column::origin)
      .def_prop_ro("is_categorical", &Column::is_categorical);
  m.def("are_plain_numbers", &are_plain_numbers, "columns"_a);
  nb::class_<Table>(m, "Table")
      .def("__init__", &make_table, "columns"_a, "name"_a)
      .def_static(
          "is_gap", [](const std::string& text) { return Table::is_gap(text); }, "text"_a)
      .def("rows", &Table::rows)
      .def("columns", &Table::columns)
      .def("positions_of", &Table::positions_of, "columns"_a)
      .def("spellers", &Table::spellers, "columns"_a);
  nb::borrow<nb::class_<Model>>(m.attr("Model"))
      .def_prop_ro("columns", [](const Model& self) { return self.layers.front().preparation.columns; })
      .def_prop_ro("training_width", &training_width)
      .def_prop_ro("training_names", &training_names);
}

}  // namespace cda::python
