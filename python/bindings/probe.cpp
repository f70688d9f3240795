#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/probe.h"

namespace cda::python {

void bind_probe(nb::module_& m) {
  using namespace nb::literals;
  m.def(
      "probe",
      [](const std::optional<Model>& model, const Dataset& training, const Dataset& test,
         std::optional<double> l2, bool one_vs_rest, std::optional<double> c, std::uint64_t seed,
         const Context& context) {
        auto [probe, error] = without_gil([&] {
          return test_probe(model, training, test, {l2, one_vs_rest, c, seed}, context);
        });
        LinearClassifier& head = probe.classifier;
        return std::tuple(error, probe.validation_error, probe.l2, probe.c, head.classes,
                          to_array(std::move(head.weights)), head.bias);
      },
      "model"_a.none(), "training"_a, "test"_a, "l2"_a.none(), "one_vs_rest"_a, "c"_a.none(), "seed"_a,
      "context"_a);
}

}  // namespace cda::python
