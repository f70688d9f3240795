#include "cda/error.h"
#include "classifying.h"
#include "command.h"
#include "data_flags.h"
#include "progress.h"
#include "ranks.h"

namespace cda::cli {
namespace {

void add_finetuning_flags(Arguments& arguments, FinetuneOptions& options) {
  arguments.group("Fine-tuning options (the method and the data fill in those left out)");
  arguments.value(
      {"--method", "auto|modern|paper|probe",
       "modern: dropout, input noise and Adam. paper: plain SGD on the paper's grid of rates. probe: "
       "only the linear head. auto is paper for a model of that preset, and else modern."},
      [&options](const std::string& name) { options.method = finetune_method(name); });
  arguments.number(
      {"--epochs", "N", "Passes over the rows; under paper, the most for each rate (2000 in the paper)."},
      options.epochs);
  arguments.number({"--batch-size", "N", "Rows in each step."}, options.batch_size);
  arguments.number(
      {"--learning-rate", "X", "The head's step size. Under paper, it takes the place of the grid."},
      options.learning_rate);
  arguments.number({"--encoder-rate", "X", "The encoder's step size."}, options.encoder_rate);
  arguments.number({"--dropout", "X", "The share of the features that a step leaves out."}, options.dropout);
  arguments.number({"--noise", "X", "Gaussian noise on the encoder's inputs, in their standard deviations."},
                   options.noise);
  arguments.number(
      {"--validation", "X",
       "The share of rows to hold out, to choose among the runs and the probe. 0 trains once, on all."},
      options.validation);
  arguments.toggle("retrain", "After validation, make the best run again on all rows. This is the default.",
                   [&options](bool on) { options.retrain = on; });
  arguments.number(
      {"--seed", "N", "Decides the held-out rows, the order of rows, the noise and the dropout."},
      options.seed);
}

Outcome run_finetune(Arguments& arguments) {
  std::string model_path;
  std::filesystem::path output;
  std::string test_source;
  std::string test_labels;
  FinetuneOptions options;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  arguments.output("CLASSIFIER", "The file to write, for 'cda predict'.", output);
  DataArgument source(arguments, {"TRAIN", "", "The labelled rows to train on"});
  arguments.input({"--test", "TEST", "Labelled rows to measure the error on. They choose nothing."},
                  test_source);
  arguments.input({"--test-labels", "FILE", "As --labels, for TEST. --label serves both sets."}, test_labels);
  add_finetuning_flags(arguments, options);
  Context context = arguments.parse();
  Ranks ranks(context);
  arguments.require_output(output);
  validate(options);
  if (test_source.empty() && !test_labels.empty())
    throw InputError("--test-labels names the labels of a test set. Name the set with --test.");

  const Stopwatch time;
  const Model model = load_model(model_path);
  const Dataset training = source.read_for(model);
  labels_of(training, "--labels");
  const auto test =
      test_source.empty() ? std::nullopt : std::optional(source.read_like(test_source, test_labels));
  if (test) require_testable(training, *test);
  const Classifier classifier = finetune(model, training, options, context);
  save(classifier, output);
  ranks.dismiss();

  std::string text = describe_classifier(classifier);
  std::optional<double> test_error;
  if (test) {
    test_error = error_rate(predict(classifier, test->rows, context), *test->labels);
    text += fmt::format("Test error        {:.2f}%\n", 100 * *test_error);
  }
  return {text + fmt::format("Wrote {} in {}\n", output.string(), duration_text(time.seconds())),
          Json::object({{"output", output.string()},
                        {"test_error", test_error},
                        {"validation_error", classifier.run.validation_error},
                        {"classifier", classifier_json(classifier)},
                        {"seconds", time.seconds()}})};
}

}  // namespace

Command finetune_command() {
  return {
      "Train a model further on labelled rows, into a classifier",
      "cda finetune model.safetensors fashion-mnist:train -o classifier.safetensors --test "
      "fashion-mnist:test\n"
      "cda finetune model.safetensors rows.npy --labels labels.txt -o classifier.safetensors --method paper",
      run_finetune};
}

}  // namespace cda::cli
