#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

#include "arrays.h"
#include "cda/evaluation.h"

namespace cda::python {

void bind_probe(nb::module_& m) {
  using namespace nb::literals;
  m.def(
      "probe",
      [](const std::optional<Model>& model, const Dataset& training, const Dataset& test,
         std::optional<double> l2, bool one_vs_rest, std::optional<double> c, std::uint64_t seed,
         const Context& context) {
        const auto [probe, error] = test_probe(model, training, test, {l2, one_vs_rest, c, seed}, context);
        return std::tuple(error, probe.validation_error, probe.l2, probe.c);
      },
      "model"_a.none(), "training"_a, "test"_a, "l2"_a.none(), "one_vs_rest"_a, "c"_a.none(), "seed"_a,
      "context"_a, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace cda::python
