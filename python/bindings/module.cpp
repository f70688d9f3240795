// The private module `cda._core`: the C++ API nearly as it is. Long calls release the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "arrays.h"
#include "cda/classifier.h"
#include "cda/error.h"
#include "cda/features.h"
#include "cda/files.h"
#include "cda/text.h"
#include "cda/train.h"
#include "classifier.h"
#include "interrupts.h"

namespace cda::python {
namespace {

using namespace nb::literals;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Its messages are printable, since a traceback shows them as they are.
template <class E>
nb::handle bind_error(nb::module_& m, const char* name, nb::handle bases, const char* doc) {
  const nb::exception<E> type(m, name, bases);
  type.attr("__doc__") = doc;
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const E& error) {
          PyErr_SetString(static_cast<PyObject*>(python_type), printable(error.what()).c_str());
        }
      },
      type.ptr());
  return type;
}

void bind_errors(nb::module_& m) {
  // The last one bound is tried first, so a base comes before its subclasses.
  const auto error =
      bind_error<Error>(m, "Error", PyExc_Exception, "The base of the errors that cda raises.");
  bind_error<InputError>(m, "InputError", nb::make_tuple(error, nb::handle(PyExc_ValueError)),
                         "Data, a parameter, a path or a model file that the caller has to mend.");
  bind_error<IoError>(m, "IoError", nb::make_tuple(error, nb::handle(PyExc_OSError)),
                      "The system failed a read or a write, as on a full disk.");
  bind_error<DivergedError>(m, "DivergedError", nb::make_tuple(error, nb::handle(PyExc_ArithmeticError)),
                            "The training loss stopped being finite.");
}

void bind_options(nb::module_& m) {
  nb::class_<OptionInfo> info(m, "OptionInfo");
  nb::enum_<OptionInfo::Kind>(info, "Kind")
      .value("boolean", OptionInfo::Kind::boolean)
      .value("integer", OptionInfo::Kind::integer)
      .value("number", OptionInfo::Kind::number)
      .value("choice", OptionInfo::Kind::choice);
  info.def_ro("name", &OptionInfo::name)
      .def_ro("help", &OptionInfo::help)
      .def_ro("kind", &OptionInfo::kind)
      .def_ro("is_list", &OptionInfo::is_list)
      .def_ro("choices", &OptionInfo::choices);
  m.def("describe_options", &describe_options);

  const nb::class_<Options> options(m, "Options");
  m.def(
      "layers_from_json", [](std::string_view json) { return layers_from_json(json); }, "json"_a);
}

void bind_context(nb::module_& m) {
  nb::enum_<Device>(m, "Device")
      .value("auto", Device::automatic)
      .value("cpu", Device::cpu)
      .value("cuda", Device::cuda)
      .value("reference", Device::reference);

  using OnProgress = std::function<void(std::string_view task, std::size_t done, std::size_t total,
                                        std::string_view unit, std::optional<double> loss)>;
  nb::class_<Context>(m, "Context")
      .def(
          "__init__",
          [](Context* self, int threads, Device device, decltype(Context::on_warning) on_warning) {
            new (self) Context{.threads = threads,
                               .device = device,
                               .cancelled = raise_pending_signals,
                               .on_warning = std::move(on_warning)};
          },
          "threads"_a, "device"_a, "on_warning"_a = nb::none())
      .def(
          "listen",
          [](Context& self, const OnProgress& on_progress, decltype(Context::on_note) on_note) {
            self.on_progress = [=](const Progress& p) {
              on_progress(p.task, p.done, p.total, p.unit, p.loss);
            };
            self.on_note = std::move(on_note);
          },
          "on_progress"_a, "on_note"_a)
      .def(
          "cancel_when",
          [](Context& self, std::function<bool()> asked) { self.cancelled = std::move(asked); }, "asked"_a);
}

void bind_rows(nb::module_& m) {
  nb::class_<Rows>(m, "Rows").def(
      "named",
      [](const Rows& self, std::vector<std::string> names) { return self.named({std::move(names)}); },
      "names"_a);
  nb::class_<Dataset>(m, "Dataset")
      .def(
          "__init__",
          [](Dataset* self, const Rows& rows, const std::optional<std::vector<std::string>>& labels) {
            new (self) Dataset{rows, labels ? std::optional(Labels::from_text(*labels)) : std::nullopt};
          },
          "rows"_a, "labels"_a.none());
}

/// One value for each layer.
template <class Get>
auto of_each_layer(Get get) {
  return [get](const Model& model) {
    std::vector<std::decay_t<decltype(get(model.layers.front()))>> values;
    for (const Autoencoder& layer : model.layers) values.push_back(get(layer));
    return values;
  };
}

void bind_model(nb::module_& m) {
  nb::class_<Epoch>(m, "Epoch")
      .def_ro("stage", &Epoch::stage)
      .def_ro("loss", &Epoch::loss)
      .def_ro("validation_loss", &Epoch::validation_loss)
      .def_ro("validation_error", &Epoch::validation_error);
  nb::class_<ImageShape>(m, "ImageShape")
      .def_ro("height", &ImageShape::height)
      .def_ro("width", &ImageShape::width)
      .def_ro("channels", &ImageShape::channels)
      .def_ro("planar", &ImageShape::planar);
  const auto first = [](const Model& model) -> const Autoencoder& { return model.layers.front(); };
  nb::class_<Model>(m, "Model")
      .def_prop_ro("feature_count", [](const Model& self) { return feature_range(self).count; })
      .def_prop_ro("column_names", [](const Model& self) { return self.schema.names.names; })
      .def_prop_ro("image", [](const Model& self) { return self.schema.image; })
      .def("configs_json", of_each_layer([](const Autoencoder& layer) { return to_json(layer.config); }))
      .def("histories", of_each_layer([](const Autoencoder& layer) { return layer.history.epochs; }))
      .def("kept_epochs", of_each_layer([](const Autoencoder& layer) { return layer.history.kept_epochs; }))
      .def("hidden_bias", [=](const Model& self) { return to_array(first(self).tensor("hidden_bias")); })
      .def("visible_bias", [=](const Model& self) { return to_array(first(self).tensor("visible_bias")); })
      .def("save", nb::overload_cast<const Model&, const std::filesystem::path&>(&save), "path"_a,
           WithoutGil())
      .def(
          "to_onnx",
          [](const Model& self, const std::filesystem::path& path) { write_file(path, to_onnx(self)); },
          "path"_a, WithoutGil())
      .def("__getstate__", [](const Model& self) { return to_bytes(serialize(self)); })
      .def("__setstate__",
           [](Model* self, const nb::bytes& bytes) { new (self) Model(deserialize_model(view(bytes))); });
  m.def("load_model", &load_model, "path"_a, WithoutGil());
}

/// Binds a function that returns a Matrix, which NumPy then owns.
template <class... Arguments, class... Names>
void def_array(nb::module_& m, const char* name, Matrix (*function)(Arguments...), Names... names) {
  m.def(
      name,
      [=](Arguments... arguments) { return to_array(without_gil([&] { return function(arguments...); })); },
      names...);
}

void bind_features(nb::module_& m) {
  nb::class_<FeatureChoice>(m, "FeatureChoice")
      .def(nb::init<std::optional<std::size_t>, std::optional<std::size_t>>(), "layer"_a = nb::none(),
           "block"_a = nb::none());
  def_array(m, "encode", &encode, "model"_a, "rows"_a, "context"_a, "choice"_a);
  def_array(m, "decode", &decode, "model"_a, "features"_a, "context"_a);
  def_array(m, "column_spreads", &column_spreads, "model"_a);
  def_array(m, "filters", &filters, "model"_a, "context"_a);
}

/// Without the GIL, only a lock keeps two Python threads out of one trainer.
class SharedTrainer {
 public:
  explicit SharedTrainer(OnlineTrainer trainer) : trainer_(std::move(trainer)) {}

  /// Returns a copy of the model, which later passes leave alone.
  Model pass(const Rows& rows, std::optional<std::size_t> stage, const Context& context) {
    const std::scoped_lock lock(mutex_);
    trainer_.pass(rows, stage, context);
    return trainer_.model();
  }

  std::string serialize() {
    const std::scoped_lock lock(mutex_);
    return trainer_.serialize();
  }

 private:
  OnlineTrainer trainer_;
  std::mutex mutex_;
};

void bind_training(nb::module_& m) {
  nb::class_<TrainingJob>(m, "TrainingJob")
      .def(nb::init<Dataset, std::vector<Options>>(), "data"_a, "layers"_a)
      .def_rw("targets", &TrainingJob::targets)
      .def_rw("validation", &TrainingJob::validation)
      .def_rw("validation_targets", &TrainingJob::validation_targets)
      .def_rw("start", &TrainingJob::start);
  m.def(
      "train", [](const TrainingJob& job, const Context& context) { return train(job, context).model; },
      "job"_a, "context"_a, WithoutGil());

  nb::class_<SharedTrainer>(m, "OnlineTrainer")
      .def(
          "__init__",
          [](SharedTrainer* self, const Rows& rows, const Options& options, const Context& context) {
            new (self) SharedTrainer(without_gil([&] { return OnlineTrainer(rows, options, context); }));
          },
          "first_rows"_a, "options"_a, "context"_a)
      .def(
          "__init__",
          [](SharedTrainer* self, const Model& model) { new (self) SharedTrainer(OnlineTrainer(model)); },
          "model"_a)
      .def("make_pass", &SharedTrainer::pass, "rows"_a, "stage"_a, "context"_a, WithoutGil())
      .def("__getstate__",
           [](SharedTrainer& self) { return to_bytes(without_gil([&] { return self.serialize(); })); })
      .def("__setstate__", [](SharedTrainer* self, const nb::bytes& bytes) {
        new (self) SharedTrainer(OnlineTrainer::deserialize(view(bytes)));
      });
}

}  // namespace

void bind_data(nb::module_& m);
void bind_large_rows(nb::module_& m);
void bind_probe(nb::module_& m);
void bind_score(nb::module_& m);
void bind_search(nb::module_& m);
void bind_report(nb::module_& m);
void bind_denoising(nb::module_& m);
void bind_tables(nb::module_& m);
void bind_imputing(nb::module_& m);
void bind_patches(nb::module_& m);
void bind_cells(nb::module_& m);

}  // namespace cda::python

NB_MODULE(_core, m) {
  using namespace cda::python;
  m.attr("version") = CDA_VERSION;
  bind_errors(m);
  bind_options(m);
  bind_context(m);
  bind_rows(m);
  bind_data(m);
  bind_large_rows(m);
  bind_model(m);
  bind_features(m);
  bind_denoising(m);
  bind_tables(m);
  bind_imputing(m);
  bind_training(m);
  bind_score(m);
  bind_probe(m);
  bind_search(m);
  bind_report(m);
  bind_classifier(m);
  bind_patches(m);
  bind_cells(m);
}
