#include "cda/report.h"

#include <set>

#include "cda/error.h"
#include "cda/files.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"

namespace cda::cli {
namespace {

/// The files' names, or their whole paths where the names alone would not tell them apart.
std::vector<std::string> model_names(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  for (const std::string& path : paths) names.push_back(std::filesystem::path(path).filename());
  return std::set(names.begin(), names.end()).size() == names.size() ? names : paths;
}

Json blocks_json(const std::vector<std::string>& paths, const Diagnostics& diagnostics) {
  std::vector<Json> blocks;
  for (std::size_t m = 0; m < paths.size(); ++m) {
    for (const BlockStatistics& block : diagnostics.blocks[m]) {
      blocks.push_back(Json::object({{"model", paths[m]},
                                     {"layer", block.layer},
                                     {"block", block.block},
                                     {"units", block.units},
                                     {"noise", block.noise},
                                     {"undertrained", block.undertrained},
                                     {"radius", block.radius},
                                     {"effective_inputs", block.effective_inputs},
                                     {"probe_error", block.probe_error}}));
    }
  }
  return blocks;
}

Json concatenation_json(const Concatenation& matrix) {
  std::vector<std::vector<std::optional<double>>> means(matrix.levels.size());
  std::vector<std::vector<Json>> errors(matrix.levels.size());
  for (std::size_t i = 0; i < matrix.levels.size(); ++i) {
    for (std::size_t j = 0; j < matrix.levels.size(); ++j) {
      means[i].push_back(matrix.mean_error(i, j));
      errors[i].emplace_back(matrix.errors(i, j));
    }
  }
  return Json::object({{"levels", matrix.levels}, {"mean_error", means}, {"errors", errors}});
}

Outcome run_report(Arguments& arguments) {
  std::vector<std::string> paths;
  std::filesystem::path output;
  std::string test_source;
  std::string test_labels;
  bool no_probe = false;
  bool no_concatenation = false;
  arguments.inputs({"MODEL", "", "A model from 'cda train', or several to compare."}, paths);
  arguments.output("PAGE", "The HTML file to write.", output);
  DataArgument source(arguments,
                      {"--data", "DATA", "Rows to show as samples and, with labels, to fit probes to"});
  arguments.input({"--test", "TEST", "The labelled rows to measure errors on. By default, a fifth of DATA."},
                  test_source);
  arguments.input({"--test-labels", "FILE", "As --labels, for TEST. --label serves both sets."}, test_labels);
  arguments.flag("--no-probe", "Fit no probes, even if DATA has labels.", no_probe);
  arguments.flag("--no-concatenation", "Probe each block, but not each pair of models.", no_concatenation);
  const Context context = arguments.parse();
  if (!test_source.empty() && !source.given()) {
    throw InputError("--test needs --data, the labelled rows to fit the probes to.");
  }
  if (!test_labels.empty() && test_source.empty())
    throw InputError("--test-labels needs --test, their rows.");
  if (const std::string ending = lower_case(output.extension().string());
      ending == ".png" || ending == ".jpg" || ending == ".svg" || ending == ".pdf") {
    throw InputError(
        "the report is a web page. End the name in .html. For pictures, use cda.plot_filters in Python.");
  }
  arguments.require_output(output);

  if (paths.size() == 1 && holds_patch_model(paths[0])) {
    if (!source.given())
      throw InputError("a model of patches keeps no picture. Give some to show with --data.");
    write_file(output, report_html(load_patch_model(paths[0]), source.read_pictures(), model_names(paths)[0],
                                   context));
    return {fmt::format("Wrote the report to {}\n", output.string()),
            Json::object({{"report", output.string()}})};
  }
  std::vector<Model> models;
  for (const std::string& path : paths) models.push_back(load_model(path));
  ReportOptions options{.names = model_names(paths), .diagnostics = {.concatenation = !no_concatenation}};
  if (models.size() == 1) options.title = options.names[0];
  if (source.given()) options.diagnostics.data = source.read_for(models.front());
  if (source.given() && no_probe) options.diagnostics.data->labels.reset();
  if (!test_source.empty() && !no_probe)
    options.diagnostics.test = source.read_like(test_source, test_labels);

  const auto [page, diagnostics] = make_report(models, options, context);
  write_file(output, page);
  return {
      fmt::format("Wrote the report to {}\n", output.string()),
      Json::object({{"report", output.string()},
                    {"blocks", blocks_json(paths, diagnostics)},
                    {"concatenation",
                     diagnostics.concatenation ? concatenation_json(*diagnostics.concatenation) : Json()}})};
}

}  // namespace

Command report_command() {
  return {"Write one HTML page with the filters, curves and statistics of one model or several",
          "cda report model.safetensors -o report.html\n"
          "cda report cascade.safetensors joint.safetensors -o report.html\n"
          "cda report runs/*.safetensors --data cifar10:train --test cifar10:test -o report.html",
          run_report};
}

}  // namespace cda::cli
