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
       "only the linear head. auto is paper for a model of that preset, and else modern, and also tries "
       "spreading a few labels to the rows that have none."},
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

struct Finetuning {
  const Model& model;
  const Dataset& training;
  const std::optional<Dataset>& test;
  const FinetuneOptions& options;
  const std::filesystem::path& output;
  const Context& context;

  Outcome classify(Ranks& ranks) const {
    if (test) require_testable(training, *test);
    const Classifier classifier = finetune(model, training, options, context);
    save(classifier, output);
    ranks.dismiss();
    const auto error =
        test ? std::optional(error_rate(predict(classifier, test->rows, context), *test->labels))
             : std::nullopt;
    return {describe_classifier(classifier) +
                (error ? fmt::format("Test error        {:.2f}%\n", 100 * *error) : ""),
            Json::object({{"task", "classify"},
                          {"test_error", error},
                          {"validation_error", classifier.run.validation_error},
                          {"classifier", classifier_json(classifier)}})};
  }

  Outcome regress(Ranks& ranks) const {
    if (test) quantities_of(labels_of(*test, "--test-labels"));
    const Regressor regressor =
        finetune_regressor(model, training.rows, quantities_of(*training.labels), options, context);
    save(regressor, output);
    ranks.dismiss();
    const auto error = test ? std::optional(root_mean_square_error(
                                  predict(regressor, test->rows, 0.9, context), *test->labels))
                            : std::nullopt;
    return {describe_regressor(regressor) + (error ? fmt::format("Test RMSE         {:.4g}\n", *error) : ""),
            Json::object({{"task", "regress"},
                          {"test_error", error},
                          {"validation_error", regressor.run.validation_error},
                          {"run", Json::parse(to_json(regressor.run))}})};
  }
};

Outcome run_finetune(Arguments& arguments) {
  std::string model_path;
  std::filesystem::path output;
  std::string test_source;
  std::string test_labels;
  std::string task;
  FinetuneOptions options;
  arguments.input({"MODEL", "", "A model from 'cda train'."}, model_path);
  arguments.output("FILE", "The file to write, for 'cda predict'.", output);
  DataArgument source(arguments, {"TRAIN", "", "The rows to train on, of which some have labels"});
  arguments.input({"--test", "TEST", "Labelled rows to measure the error on. They choose nothing."},
                  test_source);
  arguments.input({"--test-labels", "FILE", "As --labels, for TEST. --label serves both sets."}, test_labels);
  arguments.value(
      {"--task", "classify|regress", "By default, regress where the labels are a quantity."},
      [&](const std::string& text) {
        if (text != "classify" && text != "regress")
          throw InputError(fmt::format("--task cannot be '{}'. Choose classify or regress.", text));
        task = text;
      });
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
  const Labels& labels = labels_of(training, "--labels");
  const auto test =
      test_source.empty() ? std::nullopt : std::optional(source.read_like(test_source, test_labels));
  options.are_classes = task == "classify";
  const Finetuning job{model, training, test, options, output, context};
  Outcome outcome = task == "regress" || (task.empty() && are_quantities(labels)) ? job.regress(ranks)
                                                                                  : job.classify(ranks);
  outcome.text += fmt::format("Wrote {} in {}\n", output.string(), duration_text(time.seconds()));
  outcome.json.update({{"output", output.string()}, {"seconds", time.seconds()}});
  return outcome;
}

}  // namespace

Command finetune_command() {
  return {
      "Train a model further on labelled rows, into a classifier or a regressor",
      "cda finetune houses.safetensors houses.csv --label price -o prices.safetensors\n"
      "cda finetune model.safetensors fashion-mnist:train -o classifier.safetensors --test "
      "fashion-mnist:test\n"
      "cda finetune model.safetensors rows.npy --labels labels.txt -o classifier.safetensors --method paper",
      run_finetune};
}

}  // namespace cda::cli
