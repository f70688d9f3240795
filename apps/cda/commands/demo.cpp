#include "cda/error.h"
#include "cda/fetch.h"
#include "cda/files.h"
#include "cda/probe.h"
#include "cda/report.h"
#include "cda/text.h"
#include "cda/train.h"
#include "command.h"
#include "progress.h"

namespace cda::cli {
namespace {

namespace fs = std::filesystem;

Outcome run_demo(Arguments& arguments) {
  const Context context = arguments.parse();
  fetch("fashion-mnist", {}, context);
  const Stopwatch time;
  const Dataset training = read_dataset("fashion-mnist:train");
  const Dataset test = read_dataset("fashion-mnist:test");

  const fs::path folder = "cda-demo";
  const fs::path model_path = folder / "model.safetensors";
  const fs::path report_path = folder / "report.html";
  make_folders(folder);
  arguments.require_output(model_path);
  arguments.require_output(report_path);

  context.note(fmt::format("[1/3] Training on {} of Fashion-MNIST, without their labels",
                           counted(training.rows.count(), "image")));
  const Options options{.preset = Preset::fast, .epochs = std::vector<std::size_t>{6}, .components = 200};
  const std::optional model = train(training.rows, options, context).model;
  save(*model, model_path);

  context.note("[2/3] Fitting a linear classifier to the learnt features");
  const double error = test_probe(model, training, test, {}, context).test_error;
  context.note("[3/3] Fitting the same to raw pixels, for comparison");
  const double raw_error = test_probe(std::nullopt, training, test, {}, context).test_error;
  const ReportOptions report{.title = "Fashion-MNIST",
                             .samples = test.rows,
                             .test_errors = {{"Learnt features", error}, {"Raw pixels", raw_error}}};
  write_file(report_path, report_html(*model, report, context));

  return {fmt::format("\nTest error of a linear classifier, on {}\n"
                      "  raw pixels       {:5.2f}%\n"
                      "  learnt features  {:5.2f}%\n\n"
                      "Model   {}\n"
                      "Report  {} (open it in a browser)\n",
                      counted(test.rows.count(), "image"), 100 * raw_error, 100 * error, model_path.string(),
                      report_path.string()),
          Json::object({{"test_error", error},
                        {"raw_test_error", raw_error},
                        {"model", model_path.string()},
                        {"report", report_path.string()},
                        {"seconds", time.seconds()}})};
}

}  // namespace

Command demo_command() {
  return {"Train on Fashion-MNIST, compare with raw pixels, and leave a report in cda-demo/", "cda demo",
          run_demo};
}

}  // namespace cda::cli
