#include "classifying.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "cda/text.h"

namespace cda::cli {

std::string describe_classifier(const Classifier& classifier) {
  constexpr std::size_t most_names = 12;
  const std::span classes(classifier.head.classes);
  std::string text = fmt::format("Classes           {} ({}{})\n", classes.size(),
                                 fmt::join(classes.first(std::min(classes.size(), most_names)), ", "),
                                 classes.size() > most_names ? ", ..." : "");
  const FinetuneRun& run = classifier.run;
  text += fmt::format("Method            {}", to_string(run.method));
  if (run.method != FinetuneMethod::probe) {
    text += fmt::format(" ({}, batch {}, rate {:.3g}, encoder rate {:.3g}, dropout {:.3g}, noise {:.3g})",
                        counted(run.epochs, "epoch"), run.batch_size, run.learning_rate, run.encoder_rate,
                        run.dropout, run.noise);
  }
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
