#include "cda/search.h"

#include "cda/error.h"
#include "cda/files.h"
#include "cda/report.h"
#include "cda/text.h"
#include "cluster.h"
#include "command.h"
#include "data_flags.h"
#include "progress.h"
#include "training_flags.h"

namespace cda::cli {
namespace {

void add_search_flags(Arguments& arguments, SearchOptions& options) {
  const auto add = [&](const std::string& name, std::string placeholder, std::string help) {
    arguments.value({"--" + hyphenated(name), std::move(placeholder), std::move(help)},
                    [&options, name](const std::string& text) { set_option(options, name, text); });
  };
  add("strategy", "halving|paper",
      "halving, the default, fits the budget and drops poor trials early. paper is the paper's staged grid.");
  add("budget", "TIME",
      "For the whole command: seconds, or such as 10m or 2h. 10m for halving, and none for paper.");
  arguments.group("The grids of --strategy paper (the paper's by default)");
  add("levels", "X[,X...]", "The baselines' noise levels. Pairs and sets of four are drawn from them.");
  add("rates", "X[,X...]", "The learning rates to try at each level.");
  add("pair_levels", "X[,X...]", "The levels to try in pairs.");
  add("level_sets", "X,X,X[/X,X,X...]", "The cascades of more than two levels.");
}

Outcome run_search(Arguments& arguments) {
  const auto started = std::chrono::steady_clock::now();
  std::filesystem::path folder;
  std::string validation;
  std::string validation_labels;
  std::string scheduler;
  Options fixed;
  SearchOptions options;
  arguments.output("FOLDER", "For the results. A search that was stopped goes on from it.", folder);
  DataArgument source(arguments, {"TRAIN", "", "The rows to train and validate on"});
  arguments.input({"--validate-on", "DATA", "Rows to validate on, in place of holding some out."},
                  validation);
  arguments.input({"--validation-labels", "FILE", "As --labels, for those rows."}, validation_labels);
  arguments.value({"--scheduler", "ADDRESS", "Run the trials on the Dask cluster at this address."},
                  [&](const std::string& text) { scheduler = text; });
  add_search_flags(arguments, options);
  add_training_flags(arguments, fixed);
  const Context context = arguments.parse();

  if (folder == "-") throw InputError("a search cannot go to standard output. Give -o the name of a folder.");
  if (validation.empty() && !validation_labels.empty())
    throw InputError("--validation-labels needs the rows of --validate-on.");
  SearchJob job{
      .data = source.read(), .folder = folder, .fixed = fixed, .options = options, .started = started};
  if (!validation.empty()) job.validation = source.read_like(validation, validation_labels);
  try {
    if (!scheduler.empty()) search_on_cluster(job, scheduler, context);
    const SearchResult result = search(job, context);  // That of a finished search is only read.
    write_file(folder / "report.html", search_report_html(result));
    return {
        fmt::format("Ran {} in {}. {}Saved best.safetensors ({}), trials.csv and report.html in {}\n",
                    counted(result.trials.size(), "trial"), duration_text(result.seconds), describe(result),
                    result.retrained ? "retrained on all rows" : "not retrained", folder.string()),
        Json::parse(to_json(result))};
  } catch (const Cancelled&) {
    throw Cancelled(fmt::format("interrupted. To go on from {}, repeat the command.", folder.string()));
  }
}

}  // namespace

Command search_command() {
  return {"Look for the options that validate best, within a time budget",
          "cda search fashion-mnist:train -o search --budget 10m\n"
          "cda search cifar10:train -o search --strategy paper --units 4000",
          run_search};
}

}  // namespace cda::cli
