#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "cda/tasks.h"
#include "cda/text.h"
#include "report/chart.h"
#include "report/page.h"
#include "report/sections.h"
#include "tasks/score/scorer.h"

namespace cda {
namespace {

constexpr std::size_t odd_rows_shown = 15;
constexpr std::size_t columns_blamed = 3;
constexpr double score_bins = 30;
constexpr float least_score_shown = 1e-4F;

/// Scores have a long tail, so the bins are even in their logarithm.
LineChart score_histogram(const std::vector<float>& scores) {
  const auto log_of = [](float score) { return std::log10(std::clamp(score, least_score_shown, 1e30F)); };
  const auto [least, most] = std::ranges::minmax(scores);
  const double bins_in_a_decade = score_bins / std::max(log_of(most) - log_of(least), 1e-3F);
  const auto bin_of = [&](float score) { return std::lround(bins_in_a_decade * log_of(score)); };
  LineChart::Series counts;
  for (long bin = bin_of(least); bin <= bin_of(most); ++bin)
    counts.points.push_back({static_cast<double>(bin) / bins_in_a_decade, 0});
  for (const float score : scores) ++counts.points[bin_of(score) - bin_of(least)].y;
  return {.x_label = "log₁₀ of the score", .y_label = "rows", .series = {counts}};
}

std::vector<std::size_t> oddest_of(const std::vector<float>& scores) {
  std::vector<std::size_t> rows(scores.size());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return scores[row]; });
  rows.resize(std::min(rows.size(), odd_rows_shown));
  return rows;
}

/// Such as "height = 17.5, weight = 74". Only a table has text for its values.
std::string blame(const Model& model, const Dataset& data, std::size_t row, std::span<const float> parts) {
  const std::vector<Column>& columns = model.schema.columns;
  std::vector<std::string> causes;
  for (const std::size_t j : top_columns(parts, columns_blamed)) {
    causes.push_back(column_name(model, j));
    if (data.table && !columns.empty())
      causes.back() += " = " + data.table->cells(row)[data.table->positions_of(columns)[j]];
  }
  return fmt::format("{}", fmt::join(causes, ", "));
}

Html oddest_rows(const Model& model, const Dataset& data, const Scores& scores, const Context& context) {
  const std::vector<std::size_t> rows = oddest_of(scores.scores);
  const Matrix parts =
      score_contributions(model, scored_input(model, data.rows, context.silent()).rows.select(rows), context);
  const RowPrefix identifiers = RowPrefix::identifiers_of(data, model.schema.columns);
  Html lines = html("<tr><th>row</th><th>score</th><th>p-value</th><th>contributed most</th></tr>");
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::string name = std::to_string(rows[i] + 1);
    if (!identifiers.names.empty()) name += fmt::format(" ({})", fmt::join(identifiers.cells(rows[i]), ", "));
    const double p_value = scores.p_values[rows[i]];
    lines += html("<tr><td>{}</td><td>{:.3g}</td><td>{}</td><td>{}</td></tr>", name, scores.scores[rows[i]],
                  std::isnan(p_value) ? "" : fmt::format("{:.2g}", p_value),
                  blame(model, data, rows[i], parts.row(i)));
  }
  return html(R"(<table class="comparison">{}</table>)", lines);
}

}  // namespace

Html scores_section(const Model& model, const Dataset& data, const Context& context) {
  const Scores scores = score(model, data.rows, context);
  return section(
      "Odd rows", "The anomaly score of each row. A usual row has about 1.",
      html("{}{}", figure("Scores", counted(data.rows.count(), "row"), draw(score_histogram(scores.scores))),
           figure("The oddest", "counted from 1, below any header",
                  oddest_rows(model, data, scores, context))));
}

}  // namespace cda
