#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cda/error.h"
#include "data/arrays.h"
#include "data/table/sentinels.h"
#include "data/table/words.h"
#include "io/gather.h"
#include "model/transforms/cell_coding.h"
#include "model/transforms/column_coding.h"
#include "tasks/predictor.h"
#include "tasks/table/gap_choice.h"

namespace cda {
namespace {

/// The training range of each of a table's numbers. Other models have none.
std::vector<std::optional<Bounds>> ranges_of(const Transforms& transforms) {
  std::vector<std::optional<Bounds>> ranges;
  const auto add = [&](const auto& column) {
    ranges.push_back(column.is_number() ? std::optional(Bounds{column.lows.front(), column.highs.back()})
                                        : std::nullopt);
  };
  if (const auto* cells = find_transform<CellCoding>(transforms))
    std::ranges::for_each(cells->marginals, add);
  if (const auto* columns = find_transform<ColumnCoding>(transforms))
    std::ranges::for_each(columns->codings, add);
  return ranges;
}

/// Training may have had no sentinel, or another. One that lies far outside training's values is a gap too.
Schema with_usual_sentinels(const Model& model, const Rows& rows) {
  Schema schema = model.schema;
  const auto ranges = ranges_of(model.layers.front().transforms);
  const bool is_table = rows.source().facts().is_table;
  const ValueRange range = rows.range();
  if (ranges.empty() || rows.image() || (!is_table && range.min > -99 && range.max < 999)) return schema;
  if (schema.columns.empty())
    schema.columns = is_table ? columns_for(schema, rows) : number_columns(schema.names.names, schema.width);
  for (std::size_t j = 0; j < ranges.size(); ++j) {
    if (!ranges[j]) continue;
    Column& column = schema.columns[j];
    std::ranges::copy(
        usual_sentinels_outside(column, column.origin + ranges[j]->low, column.origin + ranges[j]->high),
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

/// Names the columns that keep their gaps because the model doesn't have them.
void warn_of_other_gaps(const Table& table, const std::vector<std::size_t>& positions,
                        const Context& context) {
  std::vector<std::string> names;
  for (std::size_t j = 0; j < table.layout().names.size(); ++j) {
    if (table.has_gaps(j) && std::ranges::count(positions, j) == 0)
      names.push_back(excerpt(table.layout().names[j]));
  }
  if (!names.empty())
    context.warn(fmt::format("Gaps stay in {}, which the model did not learn.", fmt::join(names, ", ")));
}

Conformed with_gaps(const Model& model, const Rows& rows, const ImputeOptions& options,
                    const Context& context) {
  return conform(with_usual_sentinels(model, rows), rows, context, options.mask);
}

/// Calls visit(row, fills) for each row, where the fills lie as in `input.given`, with NaN in each known
/// cell.
template <class Visit>
void for_each_fill(const Model& model, const Conformed& input, const ImputeOptions& options,
                   const Context& context, const Visit& visit) {
  const std::vector<Column>& columns = model.schema.columns;
  const auto key =
      options.draw ? std::optional(Key(options.seed, Purpose::sampling).at(*options.draw)) : std::nullopt;
  const Modality& modality = modality_of(model);
  GapChoice choice(model, options);
  for_each_chunk(model, input.rows.count(), "imputing", context, [&](const Chunk& chunk, std::size_t count) {
    const Matrix gappy = read_in_parallel(input.rows, chunk.first, count);
    Matrix fills = gappy;
    modality.fill(chunk, fills, key);
    for (std::size_t i = 0; i < count; ++i) {
      choice.keep_wanted(gappy.row(i), fills.row(i));
      for (std::size_t j = 0; j < fills.cols(); ++j) {
        const float value = fills(i, j) * input.factor;
        fills(i, j) = std::isnan(value)           ? NAN
                      : input.given.holds_bytes() ? std::clamp(std::round(value), 0.0F, 255.0F)
                      : columns.empty()           ? value
                                                  : admissible(columns[j], value);
      }
    }
    fills = input.in_given_order(std::move(fills), NAN);
    for (std::size_t i = 0; i < count; ++i) visit(chunk.first + i, fills.row(i));
  });
  choice.report(context);
}

}  // namespace

void impute_exactly(const Model& model, const Rows& rows,
                    const std::function<void(std::span<const long double>)>& take,
                    const ImputeOptions& options, const Context& context) {
  const Conformed input = with_gaps(model, rows, options, context);
  const Element element = rows.source().facts().element;
  const Rows& known = element == Element::coded ? input.given : rows;
  const auto columns = element == Element::coded ? std::vector<Column>() : input.given.source().columns();
  std::vector<long double> row(known.width());
  for_each_fill(model, input, options, context, [&](std::size_t i, std::span<const float> fills) {
    known.read_exactly(i, row);
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (std::isnan(fills[j])) continue;
      row[j] = static_cast<long double>(fills[j]) + (columns.empty() ? 0 : columns[j].origin);
      if (element >= Element::int64) row[j] = std::round(row[j]);
    }
    take(row);
  });
}

Matrix impute(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context) {
  const Conformed input = with_gaps(model, rows, options, context);
  Matrix result = input.given.to_matrix();
  for_each_fill(model, input, options, context, [&](std::size_t i, std::span<const float> fills) {
    std::ranges::transform(fills, result.row(i), result.row(i).begin(),
                           [](float fill, float known) { return std::isnan(fill) ? known : fill; });
  });
  return result;
}

Matrix fills(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context) {
  const Conformed input = with_gaps(model, rows, options, context);
  const std::vector<Column> columns = input.given.source().columns();
  Matrix result = input.given.to_matrix();
  for_each_fill(model, input, options, context, [&](std::size_t i, std::span<const float> own) {
    for (std::size_t j = 0; j < own.size(); ++j)
      result(i, j) = !columns.empty() && columns[j].is_unknown(result(i, j)) ? NAN : own[j];
  });
  return result;
}

Matrix fills(const Model& model, const Table& table, const ImputeOptions& options, const Context& context) {
  const Rows rows = table.rows();
  const std::vector<std::size_t> positions = table.positions_of(columns_for(model.schema, rows));
  if (options.mask && !std::ranges::is_sorted(positions)) {
    throw InputError(
        "the table's columns are not in training's order, so a mask could mean either. Empty the cells "
        "instead.");
  }
  if (options.columns.empty()) warn_of_other_gaps(table, positions, context);
  return fills(model, rows, options, context);
}

Table::Changes imputed_cells(const Model& model, const Table& table, const ImputeOptions& options,
                             const Context& context) {
  const std::vector<Column> columns = columns_for(model.schema, table.rows());
  return [values = std::make_shared<Matrix>(fills(model, table, options, context)),
          positions = table.positions_of(columns), spellers = table.spellers(columns)](std::size_t row) {
    std::vector<CellChange> changes;
    for (std::size_t j = 0; j < positions.size(); ++j) {
      if (const float fill = (*values)(row, j); !std::isnan(fill))
        changes.push_back({positions[j], spellers[j](fill)});
    }
    return changes;
  };
}

}  // namespace cda
