// Tables from data frames, and a model's view of them.

#include <nanobind/nanobind.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.h"
#include "cda/context.h"
#include "cda/model.h"
#include "cda/table.h"
#include "interrupts.h"

namespace cda::python {
namespace {

using namespace nb::literals;

/// Takes the stream of Arrow's PyCapsule interface, which the capsule releases.
void make_table(Table* self, nb::handle frame, const std::string& name) {
  const auto capsule = nb::cast<nb::capsule>(frame.attr("__arrow_c_stream__")());
  auto* stream = static_cast<ArrowArrayStream*>(capsule.data("arrow_array_stream"));
  new (self) Table(without_gil([&] {
    const Interruptible reading(raise_pending_signals);
    return Table::from_arrow(*stream, {}, name);
  }));
}

const TableLayout* table_layout_of(const Model& model) {
  const std::vector<Column>& columns = model.schema.columns;
  return columns.empty() ? nullptr : columns[0].layout.get();
}

/// scikit-learn counts and names all of training's columns but its labels, whether inputs or not.
std::size_t training_width(const Model& model) {
  const TableLayout* layout = table_layout_of(model);
  if (layout == nullptr) return model.input_width();
  return layout->roles.size() - std::ranges::count(layout->roles, ColumnRole::label);
}

std::vector<std::string> training_names(const Model& model) {
  const TableLayout* layout = table_layout_of(model);
  if (layout == nullptr) return model.schema.names.names;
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
      .def_prop_ro("categories",
                   [](const Column& self) {
                     return std::vector(self.named_categories().begin(), self.named_categories().end());
                   })
      .def_ro("ordered", &Column::ordered)
      .def_ro("origin", &Column::origin)
      .def_prop_ro("is_categorical", &Column::is_categorical);
  m.def("are_numbers", &are_numbers, "columns"_a);
  m.def("are_plain_numbers", &are_plain_numbers, "columns"_a);
  nb::class_<Table>(m, "Table")
      .def("__init__", &make_table, "frame"_a, "name"_a)
      .def("rows", &Table::rows)
      .def("positions_of", &Table::positions_of, "columns"_a)
      .def("spellers", &Table::spellers, "columns"_a);
  nb::borrow<nb::class_<Model>>(m.attr("Model"))
      .def_prop_ro("columns", [](const Model& self) { return self.schema.columns; })
      .def_prop_ro("is_table", [](const Model& self) { return self.schema.is_table(); })
      .def(
          "columns_for", [](const Model& self, const Rows& rows) { return columns_for(self.schema, rows); },
          "rows"_a)
      .def_prop_ro("has_whole_counts", [](const Model& self) { return self.schema.has_whole_counts; })
      .def(
          "columns_in_order_of",
          [](const Model& self, const Rows& rows) { return columns_in_order_of(self.schema, rows); },
          "rows"_a)
      .def_prop_ro("training_width", &training_width)
      .def_prop_ro("training_names", &training_names);
}

}  // namespace cda::python
