#include <algorithm>

#include "cda/classifier.h"
#include "cda/error.h"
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
  output.require_writable();

  const Classifier classifier = load_classifier(classifier_path);
  const std::vector<std::string>& classes = classifier.head.classes;
  const Dataset data = source.read_for(classifier.model);
  const std::vector<Column>& columns = classifier.model.schema.columns;
  output.carry_identifiers(data, columns);
  const Matrix probabilities = class_probabilities(classifier, data.rows, context);
  const Labels predicted = likeliest_classes(probabilities, classes);
  const std::optional<double> error = error_on(data, predicted, context);

  std::string text =
      (wants_probabilities ? output.write(probabilities, classes) : output.write(predicted)).text;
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
