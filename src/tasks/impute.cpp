#include "cda/impute.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/chunks.h"
#include "base/threads.h"
#include "cda/error.h"
#include "prepare/scale.h"
#include "tasks/impute_columns.h"
#include "tasks/impute_mask.h"
#include "tasks/impute_values.h"
#include "tasks/pixel_range.h"

namespace cda {
namespace {

std::optional<ImageShape> shape_of(const Model& model, const Rows& rows) {
  return rows.image() ? rows.image() : model.image;
}

/// The rows in the model's columns, with NaN for all that is to be filled.
Rows with_gaps(const Model& model, const Rows& given, const ImputeOptions& options) {
  const Preparation& preparation = model.layers.front().preparation;
  Rows rows = matched(preparation, given);
  if (options.mask) rows = masked(rows, *options.mask, shape_of(model, rows));
  if (preparation.typical_total > 0 && rows.range().min < 0) {
    throw InputError(
        fmt::format("{} has {}, but counts cannot be negative. Give raw counts, with NaN for a gap.",
                    rows.name(), rows.range().min));
  }
  return rows;
}

/// For a model that learnt from no table: the table's columns, in the order of the model's `names`.
std::vector<Column> own_columns(const Table& table, const std::vector<std::string>& names) {
  std::vector<Column> columns = table.columns();
  std::unordered_map<std::string_view, std::size_t> places;
  for (const std::string& name : names) places.emplace(name, places.size());
  std::ranges::stable_sort(columns, {}, [&](const Column& column) {
    return places.contains(column.name) ? places.at(column.name) : names.size();
  });
  return columns;
}

}  // namespace

void impute_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const ImputeOptions& options, const Context& context) {
  const ThreadLimit limit(context.threads);
  const Layer& layer = model.layers.front();
  const Rows gappy = with_gaps(model, rows, options);
  const std::size_t widest =
      std::max({gappy.width(), layer.preparation.output_width(), layer.parameters.encoder.rows()});
  const auto run = [&](const auto& imputer) {
    for_each_chunk(gappy.count(), widest, "imputing", context, [&](std::size_t first, std::size_t count) {
      Matrix chunk(count, gappy.width());
      gappy.read(first, chunk.values());
      imputer.fill(chunk, first);
      take(chunk);
    });
  };
  if (layer.preparation.codings.empty()) {
    run(ValueImputer(layer, gappy, options, context));
  } else {
    run(ColumnImputer(layer, options, context));
  }
}

Matrix impute(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context) {
  Matrix result;
  std::size_t done = 0;
  const auto append = [&](const Matrix& chunk) {
    if (done == 0) result = Matrix(rows.count(), chunk.cols());
    std::ranges::copy(chunk.values(), result.row(done).data());
    done += chunk.rows();
  };
  impute_in_chunks(model, rows, append, options, context);
  return result;
}

Table::Changes imputed_cells(const Model& model, const Table& table, const ImputeOptions& options,
                             const Context& context) {
  std::vector<Column> columns = model.layers.front().preparation.columns;
  if (columns.empty()) columns = own_columns(table, model.column_names);
  const std::vector<std::size_t> positions = table.positions_of(columns);
  if (options.mask && !std::ranges::is_sorted(positions)) {
    throw InputError(
        "the table's columns are not in training's order, so a mask could mean either. Empty the cells "
        "instead.");
  }
  const Rows given = table.rows().matched_to(columns);
  const auto filled = std::make_shared<Matrix>(impute(model, given, options, context));
  return [=, gappy = with_gaps(model, given, options), spellers = table.spellers(columns)](std::size_t row) {
    std::vector<float> before(given.width());
    std::vector<float> hidden(given.width());
    given.read(row, before);
    gappy.read(row, hidden);
    std::vector<CellChange> changes;
    for (std::size_t j = 0; j < hidden.size(); ++j) {
      if (std::isnan(hidden[j]) && !columns[j].is_unknown(before[j]))
        changes.push_back({positions[j], spellers[j]((*filled)(row, j))});
    }
    return changes;
  };
}

std::optional<ImageFormat> imputed_format(const Model& model, const Rows& rows,
                                          const ImputeOptions& options) {
  const std::optional<ImageShape> shape = shape_of(model, rows);
  if (!shape) return std::nullopt;
  const float factor = divisor_for(model.layers.front().preparation.scale, with_gaps(model, rows, options));
  return ImageFormat{*shape, pixel_range(model).times(factor)};
}

}  // namespace cda
