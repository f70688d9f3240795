#include <fmt/format.h>

#include "cda/error.h"
#include "cda/features.h"
#include "core/threads.h"
#include "tasks/finetune/encoder.h"
#include "tasks/finetune/ensemble.h"
#include "tasks/probe/link.h"

namespace cda {

Matrix class_probabilities(const Classifier& classifier, const Rows& rows, const Context& context) {
  const ThreadLimit limit(context.threads);
  if (classifier.ensemble) {
    Matrix probabilities(rows.count(), classifier.head.classes.size());
    finetuning::for_each_prediction(*classifier.ensemble, classifier.model, rows, context,
                                    [&](std::size_t i, const Distribution& label) {
                                      std::ranges::copy(label.probabilities(), probabilities.row(i).begin());
                                    });
    return probabilities;
  }
  if (classifier.encoder.empty())
    return class_probabilities(classifier.head, encode(classifier.model, rows, context), context);
  const Rows inputs = finetuning::encoder_inputs(classifier.model, rows, context);
  return finetuning::probabilities_from_inputs(classifier, inputs, context);
}

Labels predict(const Classifier& classifier, const Rows& rows, const Context& context) {
  return likeliest_classes(class_probabilities(classifier, rows, context), classifier.head.classes);
}

Labels likeliest_classes(const Matrix& probabilities, const std::vector<std::string>& classes) {
  Labels labels{.classes = classes};
  for (std::size_t i = 0; i < probabilities.rows(); ++i)
    labels.codes.push_back(best_class(probabilities.row(i)));
  return labels;
}

double error_rate(const Labels& predicted, const Labels& labels) {
  if (labels.codes.size() != predicted.codes.size()) {
    throw InputError(fmt::format("there are {} labels for {} rows. Give one label for each row.",
                                 labels.codes.size(), predicted.codes.size()));
  }
  const std::vector<int> right = labels.recoded(predicted.classes).codes;
  double labelled = 0;
  double wrong = 0;
  for (std::size_t i = 0; i < right.size(); ++i) {
    if (right[i] == Labels::missing) continue;
    ++labelled;
    wrong += predicted.codes[i] != right[i];
  }
  if (labelled == 0) throw InputError("none of the test rows has a label. Give some labelled rows.");
  return wrong / labelled;
}

}  // namespace cda
