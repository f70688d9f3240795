#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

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
         std::optional<std::size_t> draw, std::uint64_t seed, const Context& context) {
        return to_array(without_gil([&] { return fills(model, data, {mask, draw, seed}, context); }));
      },
      "model"_a, "data"_a, "mask"_a.none(), "draw"_a, "seed"_a, "context"_a);
}

}  // namespace

void bind_imputing(nb::module_& m) {
  m.attr("max_draws") = max_draws;
  def_fills<Rows>(m);
  def_fills<Table>(m);
}

}  // namespace cda::python
