#include <algorithm>
#include <iostream>

#include "cda/classifier.h"
#include "cda/error.h"
#include "cda/matrix_writer.h"
#include "cda/text.h"
#include "classifying.h"
#include "command.h"
#include "data_flags.h"
#include "matrix_output.h"

namespace cda::cli {
namespace {

/// Predictions are the command's job, so labels that don't suit it only cost the error's figure.
std::optional<double> error_on(const Dataset& data, const Context& context,
                               const std::function<double()>& measure) {
  if (!data.labels || std::ranges::max(data.labels->codes) == Labels::missing) return {};
  try {
    return measure();
  } catch (const InputError& error) {
    context.note(fmt::format("the error is not measured: {}", error.what()));
    return {};
  }
}

/// In a .npy file, the predictions alone are one vector.
Outcome predict_quantities(const Regressor& regressor, const Dataset& data, std::optional<double> coverage,
                           const MatrixOutput& output, const Context& context) {
  const BasicMatrix<double> results = predict(regressor, data.rows, coverage.value_or(0.9), context);
  const bool is_vector = lower_case(output.path().extension().string()) == ".npy" && !coverage;
  MatrixLayout layout{{"prediction", "low", "high"},
                      RowPrefix::identifiers_of(data, regressor.model.schema.columns)};
  if (is_vector) layout = {.row_shape = std::vector<std::size_t>()};
  layout.element = Element::float64;
  MatrixWriter writer(output.path(), results.rows(), std::cout, layout);
  for (std::size_t i = 0; i < results.rows(); ++i)
    writer.append(std::vector<long double>(&results(i, 0), &results(i, 0) + (is_vector ? 1 : 3)));
  writer.commit();

  const auto error = error_on(data, context, [&] { return root_mean_square_error(results, *data.labels); });
  if (output.path() == "-") {
    if (error) context.note(fmt::format("RMSE {:.4g}", *error));
    return {};
  }
  return {fmt::format("Wrote {} to {}\n{}", counted(results.rows(), "prediction"), output.path().string(),
                      error ? fmt::format("RMSE  {:.4g}\n", *error) : ""),
          Json::object({{"output", output.path().string()}, {"rows", results.rows()}, {"error", error}})};
}

Outcome run_predict(Arguments& arguments) {
  std::string classifier_path;
  bool wants_probabilities = false;
  arguments.input({"MODEL", "", "A classifier or a regressor from 'cda finetune'."}, classifier_path);
  MatrixOutput output(arguments);
  DataArgument source(arguments, {"DATA", "", "The rows to predict for"});
  arguments.flag("--probabilities", "Write a column of probabilities for each class, in place of the labels.",
                 wants_probabilities);
  std::optional<double> coverage;
  arguments.number(
      {"--interval", "SHARE",
       "How many of a quantity's true values are to lie between low and high. The default is 0.9."},
      coverage);
  const Context context = arguments.parse();
  require_matrix_writable(output.path());

  if (holds_regressor(classifier_path)) {
    if (wants_probabilities)
      throw InputError("--probabilities is for a classifier. A regressor has --interval.");
    const Regressor regressor = load_regressor(classifier_path);
    return predict_quantities(regressor, source.read_for(regressor.model), coverage, output, context);
  }
  if (coverage) throw InputError("--interval is for a regressor. A classifier has --probabilities.");
  const Classifier classifier = load_classifier(classifier_path);
  const std::vector<std::string>& classes = classifier.head.classes;
  const Dataset data = source.read_for(classifier.model);
  const RowPrefix identifiers = RowPrefix::identifiers_of(data, classifier.model.schema.columns);
  const Matrix probabilities = class_probabilities(classifier, data.rows, context);
  const Labels predicted = likeliest_classes(probabilities, classes);
  const std::optional<double> error =
      error_on(data, context, [&] { return error_rate(predicted, *data.labels); });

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
  return {"Give each row a class or its probabilities, or a quantity with an interval",
          "cda predict prices.safetensors new.csv --interval 0.95 -o prices.csv\n"
          "cda predict classifier.safetensors fashion-mnist:test -o labels.csv\n"
          "cda predict classifier.safetensors rows.npy --probabilities -o probabilities.npy",
          run_predict};
}

}  // namespace cda::cli
