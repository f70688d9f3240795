#include "cda/cells.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/model.h"
#include "cda/text.h"

namespace cda::python {

void bind_cells(nb::module_& m) {
  using namespace nb::literals;
  using Texts = std::vector<std::string>;
  m.def("obs_column", &obs_column, "wanted"_a, "columns"_a, "name"_a);
  m.def(
      "columns_for_layer",
      [](const Rows& counts, Texts genes, Texts ids) {
        return columns_for_layer(counts.names(), {std::move(genes), std::move(ids)});
      },
      "counts"_a, "genes"_a, "ids"_a);
  m.def(
      "choose_counts",
      [](const std::vector<std::pair<std::string, std::vector<float>>>& glimpses, const std::string& wanted,
         const std::string& name) {
        std::vector<CountsCandidate> candidates;
        for (const auto& [layer, values] : glimpses) candidates.push_back({layer, values});
        const CountsChoice choice = choose_counts(candidates, wanted, name);
        return std::pair(choice.index, printable(choice.warning));
      },
      "glimpses"_a, "wanted"_a, "name"_a);
  m.def(
      "as_cells",
      [](const Rows& rows, Texts genes, Texts ids, std::string batch_key, const Texts& batches,
         std::string counts_layer) {
        return rows.named({std::move(genes), std::move(ids)})
            .with_cells({std::move(batch_key), Labels::from_text(batches), std::move(counts_layer)});
      },
      "rows"_a, "genes"_a, "ids"_a, "batch_key"_a, "batches"_a, "counts_layer"_a);
  nb::borrow<nb::class_<Model>>(m.attr("Model"))
      .def_prop_ro("batch_key", [](const Model& self) { return self.schema.batch_key; })
      .def_prop_ro("counts_layer", [](const Model& self) { return self.schema.counts_layer; });
}

}  // namespace cda::python
