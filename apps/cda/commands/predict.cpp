#include <algorithm>

#include <iostream>
#include "cda/classifier.h"
#include "cda/error.h"
#include "cda/text.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

/// Predictions are the command's job, so labels that don't suit the classifier only cost the error's figure.
std::optional<double> error_on(const Dataset& data, const Labels& predicted, const Context& context) {
  if (!data.labels || std::ranges::max(data.labels->codes) == Labels::missing) return {};
  try {
    return error_rate(predicted, *data.labels);
  } catch (const InputError& error) {
    context.note(fmt::format("the error is not measured: {}", error.what()));
    return {};
  }
}

Outcome run_predict(Arguments& arguments) {
  std::string classifier_path;
  bool wants_probabilities = false;
  arguments.input({"CLASSIFIER", "", "A classifier from 'cda finetune'."}, classifier_path);
  MatrixOutput output(arguments);
  DataArgument source(arguments, {"DATA", "", "The rows to classify"});
  arguments.flag("--probabilities", "Write a column of probabilities for each class, in place of the labels.",
                 wants_probabilities);
  const Context context = arguments.parse();
  require_matrix_writable(output.path());

  const Classifier classifier = load_classifier(classifier_path);
  const std::vector<std::string>& classes = classifier.head.classes;
  const Dataset data = source.read_for(classifier.model);
  const RowPrefix identifiers = RowPrefix::identifiers_of(data, classifier.model.schema.columns);
  const Matrix probabilities = class_probabilities(classifier, data.rows, context);
  const Labels predicted = likeliest_classes(probabilities, classes);
  const std::optional<double> error = error_on(data, predicted, context);

  wants_probabilities ? write_matrix(output.path(), probabilities, classes, std::cout, {}, identifiers)
                      : write_labels(output.path(), predicted, std::cout, identifiers);
  std::string text = output.outcome(data.rows.count(), classes.size()).text;
  if (!wants_probabilities && !text.empty())
    text = fmt::format("Wrote {} to {}\n", counted(data.rows.count(), "label"), output.path().string());
  if (error && output.path() == "-") {
    context.note(fmt::format("error {:.2f}%", 100 * *error));
  } else if (error) {
    text += fmt::format("Error  {:.2f}%\n", 100 * *error);
  }
  return {text, Json::object({{"output", output.path().string()},
                              {"rows", data.rows.count()},
                              {"classes", classes},
                              {"error", error}})};
}

}  // namespace

Command predict_command() {
  return {"Give each row a class, or the probability of each",
          "cda predict classifier.safetensors fashion-mnist:test -o labels.csv\n"
          "cda predict classifier.safetensors rows.npy --probabilities -o probabilities.npy",
          run_predict};
}

}  // namespace cda::cli
