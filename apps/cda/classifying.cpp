#include "classifying.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cda/error.h"
#include "cda/text.h"

namespace cda::cli {

namespace {

std::string describe_run(const FinetuneRun& run) {
  const std::string text = fmt::format("Method            {}", to_string(run.method));
  if (run.method == FinetuneMethod::probe || run.method == FinetuneMethod::spread) return text;
  return text + fmt::format(" ({}, batch {}, rate {:.3g}, encoder rate {:.3g}, dropout {:.3g}, noise {:.3g})",
                            counted(run.epochs, "epoch"), run.batch_size, run.learning_rate, run.encoder_rate,
                            run.dropout, run.noise);
}

}  // namespace

std::string describe_regressor(const Regressor& regressor) {
  const auto& error = regressor.run.validation_error;
  return fmt::format("Task              regression\n{}\n{}", describe_run(regressor.run),
                     error ? fmt::format("Validation RMSE   {:.4g}\n", *error) : "");
}

double root_mean_square_error(const BasicMatrix<double>& predictions, const Labels& labels) {
  double squares = 0;
  double count = 0;
  for (std::size_t i = 0; const double value : quantities_of(labels)) {
    if (const double miss = predictions(i++, 0) - value; !std::isnan(miss)) {
      squares += miss * miss;
      ++count;
    }
  }
  if (count == 0) throw InputError("none of the test rows has a label. Give some labelled rows.");
  return std::sqrt(squares / count);
}

std::string describe_classifier(const Classifier& classifier) {
  constexpr std::size_t most_names = 12;
  const std::span classes(classifier.head.classes);
  std::string text = fmt::format("Classes           {} ({}{})\n", classes.size(),
                                 fmt::join(classes.first(std::min(classes.size(), most_names)), ", "),
                                 classes.size() > most_names ? ", ..." : "");
  const FinetuneRun& run = classifier.run;
  text += describe_run(run);
  if (!run.validation_error) return text + "\n";
  text += fmt::format("\nValidation error  {:.2f}%", 100 * *run.validation_error);
  for (const FinetuneRun& other : classifier.candidates) {
    if (other.method == FinetuneMethod::probe && run.method != FinetuneMethod::probe &&
        other.validation_error)
      text += fmt::format(" (the probe's is {:.2f}%)", 100 * *other.validation_error);
  }
  return text + "\n";
}

Json classifier_json(const Classifier& classifier) {
  std::vector<Json> candidates;
  for (const FinetuneRun& run : classifier.candidates) candidates.push_back(Json::parse(to_json(run)));
  return Json::object({{"classes", classifier.head.classes},
                       {"run", Json::parse(to_json(classifier.run))},
                       {"candidates", candidates}});
}

}  // namespace cda::cli
