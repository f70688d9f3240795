#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/tasks.h"

namespace cda::python {

void bind_denoising(nb::module_& m) {
  using nb::literals::operator""_a;
  m.def(
      "denoise",
      [](const Model& model, const Rows& rows, std::optional<double> sigma, bool one_pass,
         const Context& context) {
        return to_array(without_gil([&] {
          Matrix clean = denoise(model, rows, {sigma, one_pass}, context);
          if (model.column_fits.empty()) return clean;
          // A table's sound cells become NaN, so that the caller keeps its own, with all their digits.
          std::ranges::transform(clean.values(), conform(model.schema, rows).given.to_matrix().values(),
                                 clean.data(),
                                 [](float mended, float given) { return mended == given ? NAN : mended; });
          return clean;
        }));
      },
      "model"_a, "rows"_a, "sigma"_a, "one_pass"_a, "context"_a);
  m.def(
      "sample",
      [](const Model& model, std::size_t count, std::optional<std::size_t> steps, std::uint64_t seed,
         const std::vector<std::pair<std::string, std::string>>& given, const Context& context) {
        const SampleOptions options{steps.value_or(SampleOptions().steps), seed, given};
        return to_array(without_gil([&] { return sample(model, count, options, context); }));
      },
      "model"_a, "count"_a, "steps"_a, "seed"_a, "given"_a, "context"_a);
  m.def(
      "sample_shape",
      [](const Model& model) {
        const std::optional<ImageShape> shape = (model.schema.is_flat ? std::nullopt : model.schema.image);
        return shape ? shape->dimensions() : std::vector{model.input_width()};
      },
      "model"_a);
}

}  // namespace cda::python
