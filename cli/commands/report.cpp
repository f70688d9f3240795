#include "cda/report.h"

#include "cda/files.h"
#include "command.h"
#include "data_flags.h"

namespace cda::cli {
namespace {

Outcome run(Arguments& arguments) {
  std::string model_path;
  std::filesystem::path output;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  arguments.output("PAGE", "The HTML file to write.", output);
  DataArgument samples(arguments, {"--data", "DATA", "Rows to show in place of the model's own examples"});
  const Context context = arguments.parse();
  arguments.require_output(output);

  const Model model = load_model(model_path);
  ReportOptions options{.title = std::filesystem::path(model_path).filename()};
  if (samples.given()) options.samples = samples.read().rows;
  write_file(output, report_html(model, options, context));
  return {fmt::format("Wrote the report to {}\n", output.string()),
          Json::object({{"report", output.string()}})};
}

}  // namespace

Command report_command() {
  return {"Write one HTML page with a model's filters, loss and reconstructions",
          "cda report model.safetensors -o report.html\n"
          "cda report model.safetensors --data fashion-mnist:test -o report.html",
          run};
}

}  // namespace cda::cli
