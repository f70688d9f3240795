#include "tasks/filler.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "core/chunks.h"
#include "core/threads.h"
#include "data/arrays.h"
#include "data/table/sentinels.h"
#include "tasks/impute_columns.h"
#include "tasks/impute_values.h"

namespace cda {
namespace {

/// Training may have had no sentinel, or another. One that lies far outside training's values is a gap too.
Schema with_usual_sentinels(const Model& model, const Rows& rows) {
  Schema schema = model.schema;
  const std::vector<Coding>& codings = model.layers.front().preparation.codings;
  const bool is_table = rows.source().facts().is_table;
  const ValueRange range = rows.range();
  if (codings.empty() || rows.image() || (!is_table && range.min > -99 && range.max < 999)) return schema;
  if (schema.columns.empty())
    schema.columns = is_table ? columns_for(schema, rows) : number_columns(schema.names.names, schema.width);
  for (std::size_t j = 0; j < codings.size(); ++j) {
    if (!codings[j].is_number()) continue;
    Column& column = schema.columns[j];
    std::ranges::copy(usual_sentinels_outside(column, column.origin + codings[j].lows.front(),
                                              column.origin + codings[j].highs.back()),
                      std::back_inserter(column.gaps));
  }
  return schema;
}

/// The nearest value that `column` can hold.
float admissible(const Column& column, float value) {
  if (!column.is_categorical()) return column.type == ColumnType::whole ? std::round(value) : value;
  return std::max(std::min(std::round(value), static_cast<float>(column.named_categories().size()) - 1),
                  0.0F);
}

}  // namespace

Filler::Filler(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context)
    : model_(model),
      options_(options),
      input_(conform(with_usual_sentinels(model, rows), rows, context, options.mask)) {
  if (const float least = input_.rows.range().min;
      model.layers[0].preparation.typical_total > 0 && least < 0) {
    throw InputError(
        fmt::format("{} has {}, but counts cannot be negative. Give raw counts, with NaN for a gap.",
                    rows.name(), least));
  }
}

void Filler::for_each_chunk(const Visit& visit, const Context& context) const {
  const ThreadLimit limit(context.threads);
  const Layer& layer = model_.layers.front();
  const Rows& rows = input_.rows;
  const std::size_t widest =
      std::max({input_.given.width(), layer.preparation.output_width(), layer.parameters.encoder.rows()});
  const auto run = [&](const auto& imputer) {
    cda::for_each_chunk(rows.count(), widest, "imputing", context, [&](std::size_t first, std::size_t count) {
      Matrix gappy(count, rows.width());
      rows.read(first, gappy.values());
      Matrix filled = gappy;
      imputer.fill(filled, first);
      visit(first, input_.in_given_order(fills_of(gappy, filled), NAN));
    });
  };
  if (layer.preparation.codings.empty()) {
    run(ValueImputer(layer, options_, context));
  } else {
    run(ColumnImputer(model_, options_, context));
  }
}

Matrix Filler::fills_of(const Matrix& gappy, const Matrix& filled) const {
  const std::vector<Column>& columns = model_.schema.columns;
  const bool holds_bytes = input_.given.holds_bytes();
  Matrix fills(gappy.rows(), gappy.cols(), NAN);
  for (std::size_t i = 0; i < fills.rows(); ++i) {
    for (std::size_t j = 0; j < fills.cols(); ++j) {
      if (!std::isnan(gappy(i, j))) continue;
      const float value = filled(i, j) * input_.factor;
      fills(i, j) = holds_bytes       ? std::clamp(std::round(value), 0.0F, 255.0F)
                    : columns.empty() ? value
                                      : admissible(columns[j], value);
    }
  }
  return fills;
}

}  // namespace cda
