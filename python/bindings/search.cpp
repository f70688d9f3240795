#include "cda/search.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "cda/files.h"

namespace cda::python {

namespace nb = nanobind;

void bind_search(nb::module_& m) {
  using namespace nb::literals;
  nb::class_<SearchJob>(m, "SearchJob")
      .def(nb::init<Dataset, std::filesystem::path, Options>(), "data"_a, "folder"_a, "fixed"_a)
      .def_rw("validation", &SearchJob::validation)
      .def(
          "set_option",
          [](SearchJob& self, std::string_view name, std::string_view text) {
            set_option(self.options, name, text);
          },
          "name"_a, "text"_a);
  m.def(
      "search",
      [](const SearchJob& job, const Context& context) {
        const SearchResult result = search(job, context);
        write_file(job.folder / "report.html", search_report_html(result));
        return std::pair(result.model, to_json(result));
      },
      "job"_a, "context"_a, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace cda::python
