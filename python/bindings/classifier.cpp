#include "classifier.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "cda/classifier.h"
#include "cda/files.h"

namespace cda::python {

void bind_classifier(nb::module_& m) {
  using namespace nb::literals;
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  using Count = std::optional<std::size_t>;
  using Number = std::optional<double>;

  nb::class_<FinetuneOptions>(m, "FinetuneOptions")
      .def(
          "__init__",
          [](FinetuneOptions* self, std::string_view method, Count epochs, Count batch_size,
             Number learning_rate, Number encoder_rate, Number dropout, Number noise, Number validation,
             bool retrain, std::uint64_t seed) {
            const FinetuneOptions options{finetune_method(method),
                                          epochs,
                                          batch_size,
                                          learning_rate,
                                          encoder_rate,
                                          dropout,
                                          noise,
                                          validation,
                                          retrain,
                                          seed};
            validate(options);
            new (self) FinetuneOptions(options);
          },
          "method"_a, "epochs"_a = nb::none(), "batch_size"_a = nb::none(), "learning_rate"_a = nb::none(),
          "encoder_rate"_a = nb::none(), "dropout"_a = nb::none(), "noise"_a = nb::none(),
          "validation"_a = nb::none(), "retrain"_a = true, "seed"_a = 0);

  nb::class_<Classifier>(m, "Classifier")
      .def_rw("label_type", &Classifier::label_type)
      .def("model", [](const Classifier& self) { return self.model; })
      .def("classes", [](const Classifier& self) { return self.head.classes; })
      .def("run_json", [](const Classifier& self) { return to_json(self.run); })
      .def(
          "probabilities",
          [](const Classifier& self, const Rows& rows, const Context& context) {
            return to_array(without_gil([&] { return class_probabilities(self, rows, context); }));
          },
          "rows"_a, "context"_a)
      .def(
          "save", [](const Classifier& self, const std::filesystem::path& path) { save(self, path); },
          "path"_a, unlocked)
      .def(
          "to_onnx",
          [](const Classifier& self, const std::filesystem::path& path) { write_file(path, to_onnx(self)); },
          "path"_a, unlocked)
      .def("__getstate__", [](const Classifier& self) { return to_bytes(serialize(self)); })
      .def("__setstate__", [](Classifier* self, const nb::bytes& bytes) {
        new (self) Classifier(deserialize_classifier(view(bytes)));
      });
  bind_regressor(m);
  m.def("load_classifier", &load_classifier, "path"_a, unlocked);
  m.def("holds_classifier", &holds_classifier, "path"_a, unlocked);
  m.def(
      "finetune",
      [](const Model& model, const Rows& rows, std::vector<int> codes, std::vector<std::string> classes,
         const FinetuneOptions& options, const Context& context) {
        return finetune(model, {rows, Labels{std::move(codes), std::move(classes)}}, options, context);
      },
      "model"_a, "rows"_a, "codes"_a, "classes"_a, "options"_a, "context"_a, unlocked);
}

}  // namespace cda::python
