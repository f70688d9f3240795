#include "cda/report.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cda/files.h"

namespace cda::python {

namespace nb = nanobind;

void bind_report(nb::module_& m) {
  using namespace nb::literals;
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;

  nb::class_<DiagnosticOptions>(m, "DiagnosticOptions")
      .def(nb::init<std::optional<Dataset>, std::optional<Dataset>, bool>(), "data"_a.none(), "test"_a.none(),
           "concatenation"_a);
  nb::class_<BlockStatistics>(m, "BlockStatistics")
      .def_ro("layer", &BlockStatistics::layer)
      .def_ro("block", &BlockStatistics::block)
      .def_ro("units", &BlockStatistics::units)
      .def_ro("noise", &BlockStatistics::noise)
      .def_ro("undertrained", &BlockStatistics::undertrained)
      .def_ro("radius", &BlockStatistics::radius)
      .def_ro("effective_inputs", &BlockStatistics::effective_inputs)
      .def_ro("probe_error", &BlockStatistics::probe_error);
  nb::class_<Concatenation>(m, "Concatenation")
      .def_ro("levels", &Concatenation::levels)
      .def("errors",
           [](const Concatenation& self, std::size_t i, std::size_t j) { return self.errors(i, j); })
      .def("mean_error", &Concatenation::mean_error);
  nb::class_<Diagnostics>(m, "Diagnostics")
      .def_ro("blocks", &Diagnostics::blocks)
      .def_ro("concatenation", &Diagnostics::concatenation);

  m.def(
      "diagnose",
      [](const Model& model, const DiagnosticOptions& options, const Context& context) {
        return diagnose({&model, 1}, options, context);
      },
      "model"_a, "options"_a, "context"_a, Unlocked());
  m.def(
      "write_report",
      [](const std::vector<Model>& models, const std::vector<std::string>& names,
         const std::filesystem::path& path, const std::optional<std::string>& title,
         const DiagnosticOptions& diagnostics, const Context& context) {
        require_writable(path);
        ReportOptions options{.names = names, .diagnostics = diagnostics};
        if (title) options.title = *title;
        const Report report = make_report(models, options, context);
        write_file(path, report.html);
        return report.diagnostics;
      },
      "models"_a, "names"_a, "path"_a, "title"_a.none(), "diagnostics"_a, "context"_a, Unlocked());
}

}  // namespace cda::python
