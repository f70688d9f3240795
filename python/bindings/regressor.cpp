#include "cda/regressor.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include "arrays.h"
#include "cda/files.h"
#include "classifier.h"

namespace cda::python {

void bind_regressor(nb::module_& m) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::class_<Regressor>(m, "Regressor")
      .def("model", [](const Regressor& self) { return self.model; })
      .def("run_json", [](const Regressor& self) { return to_json(self.run); })
      .def(
          "predict",
          [](const Regressor& self, const Rows& rows, double coverage, const Context& context) {
            const BasicMatrix<double> results =
                without_gil([&] { return predict(self, rows, coverage, context); });
            return to_vector(std::vector(results.values().begin(), results.values().end()));
          },
          "rows"_a, "coverage"_a, "context"_a)
      .def(
          "save", [](const Regressor& self, const std::filesystem::path& path) { save(self, path); },
          "path"_a, unlocked)
      .def(
          "to_onnx",
          [](const Regressor& self, const std::filesystem::path& path) { write_file(path, to_onnx(self)); },
          "path"_a, unlocked)
      .def("__getstate__", [](const Regressor& self) { return to_bytes(serialize(self)); })
      .def("__setstate__", [](Regressor* self, const nb::bytes& bytes) {
        new (self) Regressor(deserialize_regressor(view(bytes)));
      });

  m.def("load_regressor", &load_regressor, "path"_a, unlocked);
  m.def("holds_regressor", &holds_regressor, "path"_a, unlocked);
  m.def(
      "finetune_regressor",
      [](const Model& model, const Rows& rows, const InputArray<double>& values,
         const FinetuneOptions& options, const Context& context) {
        return without_gil([&] {
          return finetune_regressor(model, rows, {values.data(), values.size()}, options, context);
        });
      },
      "model"_a, "rows"_a, "values"_a, "options"_a, "context"_a);
}

}  // namespace cda::python
