#include "probe/examples.h"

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
  Examples examples{&features};
  for (std::size_t row = 0; row < features.rows(); ++row) {
    const int code = labels.codes[row];
    if (code == Labels::missing) continue;
    if (code < 0 || std::cmp_greater_equal(code, labels.classes.size())) {
      throw InputError(
          fmt::format("{} row {} has class code {}, but there are {} classes. Count them from 0.", name,
                      row + 1, code, labels.classes.size()));
    }
    examples.add(row, code);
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
  for (std::size_t row = 0; row < features.rows(); ++row) {
    const auto values = features.row(row);
    int any_bad = 0;  // With no early exit, the loop is vectorised.
    for (const float value : values) any_bad |= is_bad(value);
    if (any_bad == 0) continue;
    const auto bad = std::find_if(values.begin(), values.end(), is_bad);
    throw InputError(fmt::format(
        "{} row {}, feature {} is {}, but the probe needs finite numbers within ±{}. Replace the value or "
        "drop the row.",
        name, row + 1, bad - values.begin() + 1, *bad, limit));
  }
}

}  // namespace cda::probe
