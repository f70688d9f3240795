#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/tasks.h"

namespace cda::python {
namespace {

template <class Data>
void def_fills(nb::module_& m) {
  using nb::literals::operator""_a;
  m.def(
      "fills",
      [](const Model& model, const Data& data, const std::optional<Rows>& mask,
         std::optional<std::size_t> draw, std::uint64_t seed, const std::vector<std::string>& columns,
         bool fills_all, const Context& context) {
        return to_array(without_gil([&] {
          return fills(model, data, {mask, draw, seed, columns, fills_all}, context);
        }));
      },
      "model"_a, "data"_a, "mask"_a.none(), "draw"_a, "seed"_a, "columns"_a, "fills_all"_a, "context"_a);
}

}  // namespace

void bind_imputing(nb::module_& m) {
  m.attr("max_draws") = max_draws;
  def_fills<Rows>(m);
  def_fills<Table>(m);
  m.def(
      "quality",
      [](const Model& model) {
        std::vector<std::tuple<std::string, std::size_t, float, float>> lines;
        for (const ColumnFit& fit : model.column_fits)
          lines.emplace_back(column_name(model, lines.size()), fit.cells, fit.cells > 0 ? fit.error : NAN,
                             fit.cells > 0 ? fit.baseline : NAN);
        return lines;
      },
      nb::arg("model"));
}

}  // namespace cda::python
