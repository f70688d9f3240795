#include "tasks/score/scorer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/threads.h"
#include "data/table/sentinels.h"
#include "model/likelihood.h"
#include "tasks/predictor.h"
#include "tasks/score/table_scores.h"

namespace cda {
namespace {

/// As for a known category that was given a probability of 1 in 10,000.
const auto unknown_category_error = static_cast<float>(std::log(1e4) / value_weight);

}  // namespace

void Scorer::for_each_chunk(const Rows& given, const LevelErrors::Visit& visit) const {
  const ThreadLimit limit(context_.threads);
  const Autoencoder& first = model_.layers.front();
  const Autoencoder& judge = model_.detector && model_.detector->layer ? *model_.detector->layer : first;
  if (judge.config.loss == Loss::conditional) return for_each_table_score(model_, given, context_, visit);
  const Matrix scales = model_.detector ? model_.detector->scales : Matrix(1, first.config.noise.size(), 1);
  const std::vector<Column>& columns = model_.schema.columns;
  float unknown_part = 0;
  for (const float scale : scales.values())
    unknown_part += unknown_category_error / scale / static_cast<float>(scales.cols());
  std::vector<float> values(given.width());
  LevelErrors(judge, context_)
      .for_each_chunk(given, scales.values(), [&](std::size_t first_row, Matrix parts) {
        for (std::size_t i = 0; !columns.empty() && i < parts.rows(); ++i) {
          given.read(first_row + i, values);
          for (std::size_t j = 0; j < columns.size(); ++j) {
            if (columns[j].is_unknown(values[j])) parts(i, j) = unknown_part;
          }
        }
        visit(first_row, parts);
      });
}

// p = (1 + the compared rows that are at least as odd) / (1 + n). If a new row is exchangeable with them,
// P(p ≤ α) ≤ α.
double Scorer::p_value(float score) const {
  if (!model_.detector) return std::numeric_limits<double>::quiet_NaN();
  const auto compared = model_.detector->scores.values();
  const auto as_odd = compared.end() - std::ranges::lower_bound(compared, score);
  return static_cast<double>(1 + as_odd) / static_cast<double>(1 + compared.size());
}

void Scorer::note_p_values() const {
  if (!model_.detector) {
    return context_.note(
        "there are no p-values, as the model was trained in parts. Train on all rows at once.");
  }
  if (!model_.detector->held_out) {
    context_.note(
        "p-values compare with rows that the network has learnt from, so they are optimistic: too many new "
        "rows get small ones. For exact ones, train with rows held out, as by --held-out 200.");
  }
  if (const std::size_t count = model_.detector->scores.cols(); count < 20) {
    context_.note(fmt::format("p-values rest on {} row(s), so none is under 1/{}. Train on more rows.", count,
                              count + 1));
  }
}

Conformed scored_input(const Model& model, const Rows& rows, const Context& context) {
  if (model.column_fits.empty()) return input_of(model, rows, context);
  Schema schema = model.schema;
  const std::size_t all = std::ranges::max(model.column_fits, {}, &ColumnFit::known).known;
  for (std::size_t j = 0; Column & column : schema.columns) {
    if (50 * model.column_fits[j++].known >= 49 * all)
      std::erase_if(column.gaps, [&](const std::string& gap) { return is_merely_round(column, gap); });
  }
  return conform(schema, rows, context);
}

std::vector<std::size_t> top_columns(std::span<const float> parts, std::size_t count) {
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < parts.size(); ++j) {
    if (parts[j] > 0) columns.push_back(j);
  }
  count = std::min(count, columns.size());
  std::ranges::partial_sort(columns, columns.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](std::size_t j) { return std::pair(-parts[j], j); });
  columns.resize(count);
  return columns;
}

}  // namespace cda
