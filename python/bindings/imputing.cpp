#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include "arrays.h"
#include "cda/impute.h"

namespace cda::python {

void bind_imputing(nb::module_& m) {
  using nb::literals::operator""_a;
  m.attr("max_draws") = max_draws;
  m.def(
      "impute",
      [](const Model& model, const Rows& rows, const std::optional<Rows>& mask,
         std::optional<std::size_t> draw, std::uint64_t seed, const Context& context) {
        return to_array(without_gil([&] { return impute(model, rows, {mask, draw, seed}, context); }));
      },
      "model"_a, "rows"_a, "mask"_a.none(), "draw"_a, "seed"_a, "context"_a);
}

}  // namespace cda::python
