#include "tasks/probe/examples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cda/error.h"

namespace cda::probe {

Examples labelled_examples(const Matrix& features, const Labels& labels, std::string_view name) {
  if (labels.codes.size() != features.rows()) {
    throw InputError(fmt::format("there are {} labels for {} {} rows. Give one label for each row.",
                                 labels.codes.size(), features.rows(), name));
  }
  labels.validate();
  Examples examples{&features};
  for (std::size_t row = 0; row < features.rows(); ++row) {
    if (labels.codes[row] != Labels::missing) examples.add(row, labels.codes[row]);
  }
  if (examples.rows.empty()) {
    throw InputError(fmt::format("none of the {} rows has a label. Give some labelled rows.", name));
  }
  return examples;
}

Examples labelled_examples(const Matrix& features, const Labels& labels, std::string_view name,
                           const std::vector<std::string>& classes) {
  Examples examples = labelled_examples(features, labels, name);
  examples.codes = labels.select(examples.rows).recoded(classes).codes;
  return examples;
}

void check_values(const Matrix& features, std::string_view name) {
  constexpr float limit = 1e30F;
  const auto is_bad = [](float value) { return !(std::abs(value) <= limit); };
  const std::span values = features.values();
  int any_bad = 0;  // With no early exit, the loop is vectorised.
#pragma omp parallel for simd reduction(| : any_bad) if (parallel : values.size() > 1'000'000)
  for (std::size_t i = 0; i < values.size(); ++i) any_bad |= is_bad(values[i]);
  if (any_bad == 0) return;
  const std::size_t bad = std::ranges::find_if(values, is_bad) - values.begin();
  throw InputError(fmt::format(
      "{} row {}, feature {} is {}, but the probe needs finite numbers within ±{}. Replace the value or "
      "drop the row.",
      name, bad / features.cols() + 1, bad % features.cols() + 1, values[bad], limit));
}

}  // namespace cda::probe
