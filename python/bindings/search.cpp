#include "cda/search.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include "arrays.h"
#include "cda/files.h"
#include "cda/report.h"

namespace cda::python {

namespace nb = nanobind;

namespace {

/// Any buffer will do, such as the memory map that joblib makes of a large array.
using Buffer = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::string_view view_of(const Buffer& buffer) {
  return {reinterpret_cast<const char*>(buffer.data()), buffer.size()};
}

void bind_workers(nb::module_& m) {
  using namespace nb::literals;
  // These keep the GIL, which makes joblib's threads take turns.
  nb::class_<TrialRound>(m, "TrialRound")
      .def_ro("count", &TrialRound::count)
      .def(
          "order", [](const TrialRound& self, std::size_t index) { return to_bytes(self.order(index)); },
          "index"_a)
      .def(
          "take",
          [](const TrialRound& self, const nb::bytes& report) {
            self.take({report.c_str(), report.size()});
          },
          "report"_a);
  nb::class_<TrialWorker>(m, "TrialWorker")
      .def(nb::init<const SearchJob&, const Context&>(), "job"_a, "context"_a)
      .def(
          "run",
          [](const TrialWorker& self, const nb::bytes& order, const std::filesystem::path& scratch,
             const Context& context) {
            const std::string_view bytes(order.c_str(), order.size());
            return to_bytes(without_gil([&] { return self.run(bytes, scratch, context); }));
          },
          "order"_a, "scratch"_a, "context"_a);
}

}  // namespace

void bind_search(nb::module_& m) {
  using namespace nb::literals;
  nb::class_<SearchJob>(m, "SearchJob")
      .def(nb::init<Dataset, std::filesystem::path, Options>(), "data"_a, "folder"_a, "fixed"_a)
      .def_rw("validation", &SearchJob::validation)
      .def("serialize", [](const SearchJob& self) { return to_bytes(serialize(self)); })
      .def_static(
          "deserialize", [](const Buffer& bytes) { return deserialize_search_job(view_of(bytes)); },
          "bytes"_a)
      .def(
          "set_option",
          [](SearchJob& self, std::string_view name, std::string_view text) {
            set_option(self.options, name, text);
          },
          "name"_a, "text"_a);
  bind_workers(m);
  m.def(
      "search",
      [](SearchJob job, const Context& context,
         const std::optional<decltype(SearchJob::run_round)>& run_round) {
        job.run_round = run_round.value_or(nullptr);
        const SearchResult result = search(job, context);
        write_file(job.folder / "report.html", search_report_html(result));
        return std::pair(result.model, to_json(result));
      },
      "job"_a, "context"_a, "run_round"_a = nb::none(), nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace cda::python
