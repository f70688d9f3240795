#include "cda/tasks.h"

#include <algorithm>

#include "modality/checks.h"
#include "tasks/scorer.h"

namespace cda {

Scores score(const Model& model, const Rows& rows, const Context& context) {
  const Scorer scorer(model, context);
  Scores result{std::vector<float>(rows.count()), std::vector<double>(rows.count())};
  scorer.for_each_chunk(input_of(model, rows, context).rows, [&](std::size_t first, const Matrix& parts) {
    for (std::size_t i = 0; i < parts.rows(); ++i) {
      result.scores[first + i] = score_of(parts.row(i));
      result.p_values[first + i] = scorer.p_value(result.scores[first + i]);
    }
  });
  scorer.note_p_values();
  return result;
}

Matrix score_contributions(const Model& model, const Rows& rows, const Context& context) {
  const Conformed input = input_of(model, rows, context);
  Matrix contributions(rows.count(), model.input_width());
  Scorer(model, context).for_each_chunk(input.rows, [&](std::size_t first, const Matrix& parts) {
    std::ranges::copy(parts.values(), contributions.row(first).data());
  });
  return input.in_given_order(std::move(contributions), 0);
}

}  // namespace cda
