#include "cda/probe.h"
#include "command.h"
#include "data_flags.h"
#include "progress.h"

namespace cda::cli {
namespace {

Outcome run_probe(Arguments& arguments) {
  std::string model_path;
  std::string test_source;
  std::string test_labels;
  ProbeOptions options;
  arguments.input({"MODEL", "", "A model from 'cda train', or 'raw' to probe the inputs themselves."},
                  model_path);
  arguments.input({"--test", "TEST", "The labelled rows to measure the error on.", true}, test_source);
  DataArgument source(arguments, {"TRAIN", "", "The labelled rows to fit the probe to"});
  arguments.input({"--test-labels", "FILE", "As --labels, for TEST. --label serves both sets."}, test_labels);
  arguments.number(
      {"--l2", "X", "The strength of the penalty. By default, rows held out of TRAIN choose it."},
      options.l2);
  arguments.flag("--one-vs-rest", "Fit LIBLINEAR's logistic regression in place of softmax regression.",
                 options.one_vs_rest);
  arguments.number({"--c", "X", "The strength as LIBLINEAR's C, for --one-vs-rest."}, options.c);
  arguments.number({"--seed", "N", "Picks the rows that are held out."}, options.seed);
  const Context context = arguments.parse();

  const Stopwatch time;
  const auto model = model_path == "raw" ? std::nullopt : std::optional(load_model(model_path));
  const Dataset training = model ? source.read_for(*model) : source.read();
  const Dataset test = source.read_like(test_source, test_labels);
  require_testable(training, test);
  const auto [probe, test_error] = test_probe(model, training, test, options, context);

  std::string text = fmt::format("Test error        {:.2f}%\n", 100 * test_error);
  if (probe.validation_error)
    text += fmt::format("Validation error  {:.2f}%\n", 100 * *probe.validation_error);
  text += fmt::format("L2 strength       {:.3g}{}\n", probe.l2,
                      probe.c ? fmt::format(" (C = {:.3g})", *probe.c) : "");
  return {text, Json::object({{"test_error", test_error},
                              {"validation_error", probe.validation_error},
                              {"l2", probe.l2},
                              {"c", probe.c},
                              {"features", probe.classifier.weights.cols()},
                              {"classes", probe.classifier.classes},
                              {"train_rows", training.rows.count()},
                              {"test_rows", test.rows.count()},
                              {"seconds", time.seconds()}})};
}

}  // namespace

Command probe_command() {
  return {"Measure features by the test error of a linear classifier",
          "cda probe model.safetensors fashion-mnist:train --test fashion-mnist:test\n"
          "cda probe raw train.npy --labels train.txt --test test.npy --test-labels test.txt",
          run_probe};
}

}  // namespace cda::cli
