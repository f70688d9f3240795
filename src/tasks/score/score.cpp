#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/tasks.h"
#include "cda/text.h"
#include "tasks/score/scorer.h"

namespace cda {

Scores score(const Model& model, const Rows& rows, const Context& context) {
  const Scorer scorer(model, context);
  Scores result{std::vector<float>(rows.count()), std::vector<double>(rows.count())};
  scorer.for_each_chunk(scored_input(model, rows, context).rows, [&](std::size_t first, const Matrix& parts) {
    for (std::size_t i = 0; i < parts.rows(); ++i) {
      result.scores[first + i] = score_of(parts.row(i));
      result.p_values[first + i] = scorer.p_value(result.scores[first + i]);
    }
  });
  scorer.note_p_values();
  return result;
}

Matrix score_contributions(const Model& model, const Rows& rows, const Context& context) {
  const Conformed input = scored_input(model, rows, context);
  Matrix contributions(rows.count(), model.input_width());
  Scorer(model, context).for_each_chunk(input.rows, [&](std::size_t first, const Matrix& parts) {
    std::ranges::copy(parts.values(), contributions.row(first).data());
  });
  return input.in_given_order(std::move(contributions), 0);
}

std::size_t write_scores(const std::filesystem::path& destination, const Model& model, const Dataset& data,
                         std::size_t top, std::ostream& standard_output, const Context& context) {
  constexpr double usual_significance = 0.05;
  MatrixLayout layout{{"score", "p_value"},
                      RowPrefix::identifiers_of(data, model.schema.columns),
                      std::vector<std::size_t>()};
  top = std::min(top, model.input_width());
  for (std::size_t k = 1; k <= top; ++k) layout.column_names.push_back(fmt::format("top_{}", k));
  if (lower_case(destination.extension().string()) == ".npy") layout.column_names.clear();
  MatrixWriter writer(destination, data.rows.count(), standard_output, layout);
  const Scorer scorer(model, context);
  std::size_t unusual = 0;
  scorer.for_each_chunk(
      scored_input(model, data.rows, context).rows, [&](std::size_t /*first*/, const Matrix& parts) {
        for (std::size_t i = 0; i < parts.rows(); ++i) {
          const float score = score_of(parts.row(i));
          const double p_value = scorer.p_value(score);
          if (p_value < usual_significance) ++unusual;
          std::vector cells{fmt::to_string(score), std::isnan(p_value) ? "" : fmt::format("{:.6g}", p_value)};
          for (const std::size_t j : top_columns(parts.row(i), top)) cells.push_back(column_name(model, j));
          cells.resize(2 + top);
          writer.is_npy() ? writer.append(Matrix(1, 1, score)) : writer.append(cells);
        }
      });
  writer.commit();
  scorer.note_p_values();
  return unusual;
}

}  // namespace cda
