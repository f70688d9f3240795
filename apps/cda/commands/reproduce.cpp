#include "reproduce/reproduce.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cda/error.h"
#include "cda/files.h"
#include "cda/report.h"
#include "command.h"
#include "data_flags.h"
#include "progress.h"

namespace cda::cli {
namespace {

std::string experiments_help() {
  std::vector<std::string> names;
  for (const Experiment& experiment : experiments()) names.push_back(experiment.name);
  return fmt::format("One of {}.", fmt::join(names, ", "));
}

std::string in_columns(const TextTable& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) widths[j] = std::max(widths[j], row[j].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t j = 0; j + 1 < row.size(); ++j) text += fmt::format("{:<{}}  ", row[j], widths[j]);
    text += row.back() + "\n";
  }
  return text;
}

void add_reproduction_flags(Arguments& arguments, ReproductionOptions& options) {
  const auto add = [&](const std::string& name, std::string placeholder, std::string help) {
    arguments.value({"--" + name, std::move(placeholder), std::move(help)},
                    [&options, name](const std::string& text) { set_option(options, name, text); });
  };
  add("scale", "full|small|tiny",
      "full is the paper's. small, the default, shrinks the images, units and epochs. tiny only shows that "
      "it runs.");
  add("preset", "paper|fast", "The paper's network, which is the default, or that of the fast preset.");
  add("seeds", "N", "How many seeds each figure is the mean of; 3 by default.");
}

Outcome run_reproduce(Arguments& arguments) {
  std::string name;
  std::filesystem::path folder;
  std::string test_source;
  std::string test_labels;
  ReproductionOptions options;
  bool only_estimates = false;
  arguments.value({"EXPERIMENT", "", experiments_help()}, [&](const std::string& text) { name = text; });
  arguments.output(
      "FOLDER", "For the results. Experiments share it, and one that was stopped goes on from it.", folder);
  add_reproduction_flags(arguments, options);
  arguments.flag("--estimate", "Say how long it would take, and stop.", only_estimates);
  arguments.group("Other images than the paper's");
  arguments.input({"--test", "TEST", "The labelled images to test on."}, test_source);
  arguments.input({"--test-labels", "FILE", "As --labels, for TEST."}, test_labels);
  DataArgument source(arguments, {"--train", "TRAIN", "The labelled images to train and validate on"});
  const Context context = arguments.parse();

  const Experiment experiment = find_experiment(name);
  if (folder == "-")
    throw InputError("an experiment cannot go to standard output. Give -o the name of a folder.");
  if (source.given() == test_source.empty())
    throw InputError("--train and --test go together. Give both or neither.");
  const ReproductionJob job{
      .experiment = experiment.name,
      .training = source.given() ? source.read() : read_dataset(experiment.named_set + ":train"),
      .test = source.read_like(source.given() ? test_source : experiment.named_set + ":test", test_labels),
      .folder = folder,
      .options = options};
  require_testable(job.training, job.test);

  const double seconds = estimate_seconds(job, context);
  const std::string forecast =
      fmt::format("{} needs about {} more on this machine", experiment.name, duration_text(seconds));
  if (only_estimates)
    return {forecast + ".\n",
            Json::object({{"experiment", experiment.name}, {"estimated_seconds", seconds}})};
  context.note(forecast);
  try {
    const Reproduction result = reproduce(job, context);
    const std::filesystem::path page = folder / (experiment.name + ".html");
    write_file(page, reproduction_report_html(result, context));
    return {
        fmt::format("{}\n{}.\n\n{}\n{}\nWrote {}\n", experiment.title, result.setting,
                    in_columns(quantities_table(result)), in_columns(findings_table(result)), page.string()),
        Json::parse(to_json(result))};
  } catch (const Cancelled&) {
    throw Cancelled(fmt::format("interrupted. To go on from {}, repeat the command.", folder.string()));
  }
}

}  // namespace

Command reproduce_command() {
  return {"Run an experiment of the paper, and put its claims to the test",
          "cda reproduce figure6 -o small\n"
          "cda reproduce rivals -o fast --preset fast --scale full\n"
          "cda reproduce table1 -o full --scale full --estimate",
          run_reproduce};
}

}  // namespace cda::cli
