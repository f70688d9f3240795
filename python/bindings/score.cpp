#include "cda/tasks.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>

#include "arrays.h"

namespace cda::python {
using namespace nb::literals;

void bind_score(nb::module_& m) {
  m.def(
      "compared_scores", [](const Model& model) { return to_array(model.detector.value().scores); },
      "model"_a);
  m.def(
      "score",
      [](const Model& model, const Rows& rows, const Context& context) {
        const Scores result = without_gil([&] { return score(model, rows, context); });
        return std::pair(to_vector(result.scores), to_vector(result.p_values));
      },
      "model"_a, "rows"_a, "context"_a);
  m.def(
      "score_contributions",
      [](const Model& model, const Rows& rows, const Context& context) {
        return to_array(without_gil([&] { return score_contributions(model, rows, context); }));
      },
      "model"_a, "rows"_a, "context"_a);
}

}  // namespace cda::python
