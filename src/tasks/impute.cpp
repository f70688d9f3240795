#include "cda/tasks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cda/error.h"
#include "data/table/words.h"
#include "tasks/filler.h"
#include "tasks/pixel_range.h"

namespace cda {
namespace {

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

}  // namespace

void impute_exactly(const Model& model, const Rows& rows,
                    const std::function<void(std::span<const long double>)>& take,
                    const ImputeOptions& options, const Context& context) {
  const Filler filler(model, rows, options, context);
  const Element element = rows.source().facts().element;
  const Rows& known = element == Element::coded ? filler.input().given : rows;
  const auto columns =
      element == Element::coded ? std::vector<Column>() : filler.input().given.source().columns();
  std::vector<long double> row(known.width());
  const auto merge = [&](std::size_t first, const Matrix& fills) {
    for (std::size_t i = 0; i < fills.rows(); ++i) {
      known.read_exactly(first + i, row);
      for (std::size_t j = 0; j < row.size(); ++j) {
        if (std::isnan(fills(i, j))) continue;
        row[j] = static_cast<long double>(fills(i, j)) + (columns.empty() ? 0 : columns[j].origin);
        if (element >= Element::int64) row[j] = std::round(row[j]);
      }
      take(row);
    }
  };
  filler.for_each_chunk(merge, context);
}

void impute_in_chunks(const Model& model, const Rows& rows, const std::function<void(const Matrix&)>& take,
                      const ImputeOptions& options, const Context& context) {
  const Filler filler(model, rows, options, context);
  const auto merge = [&](std::size_t first, const Matrix& fills) {
    Matrix chunk(fills.rows(), fills.cols());
    filler.input().given.read(first, chunk.values());
    std::ranges::transform(fills.values(), chunk.values(), chunk.data(),
                           [](float fill, float known) { return std::isnan(fill) ? known : fill; });
    take(chunk);
  };
  filler.for_each_chunk(merge, context);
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

Matrix fills(const Model& model, const Rows& rows, const ImputeOptions& options, const Context& context) {
  const Filler filler(model, rows, options, context);
  const Rows& given = filler.input().given;
  const std::vector<Column> columns = given.source().columns();
  Matrix result = given.to_matrix();
  const auto put = [&](std::size_t first, const Matrix& chunk) {
    for (std::size_t i = 0; i < chunk.rows(); ++i) {
      for (std::size_t j = 0; j < chunk.cols(); ++j) {
        float& cell = result(first + i, j);
        cell = !columns.empty() && columns[j].is_unknown(cell) ? NAN : chunk(i, j);
      }
    }
  };
  filler.for_each_chunk(put, context);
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
  warn_of_other_gaps(table, positions, context);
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

std::optional<ImageFormat> imputed_format(const Model& model, const Rows& rows,
                                          const ImputeOptions& options) {
  const std::optional<ImageShape> shape = rows.image() ? rows.image() : model.schema.image;
  if (!shape) return std::nullopt;
  return ImageFormat{*shape, pixel_range(model).times(conform(model.schema, rows, {}, options.mask).factor)};
}

}  // namespace cda
