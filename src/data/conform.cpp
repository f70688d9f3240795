#include <fmt/format.h>

#include <algorithm>

#include <cmath>
#include "cda/error.h"
#include "cda/schema.h"
#include "data/arrays.h"
#include "data/checks.h"
#include "data/computed.h"
#include "data/mask.h"
#include "data/pixels.h"
#include "data/positions.h"

namespace cda {
namespace {

/// Column j of the result is column positions[j] of `rows`.
Rows reordered(const Schema& schema, const Rows& rows, const std::vector<std::size_t>& positions) {
  if (positions.empty()) return rows;
  RowSource::Facts facts = facts_like(rows, positions.size());
  facts.holds_bytes = rows.holds_bytes();
  const auto source = computed_source(facts, [rows, positions](std::size_t row, std::span<float> out) {
    thread_local std::vector<float> given;  // It allocates only for the widest row so far.
    given.resize(rows.width());
    rows.read(row, given);
    std::ranges::transform(positions, out.begin(),
                           [](std::size_t j) { return j == absent_column ? 0 : given[j]; });
  });
  const Rows result =
      Rows(source, rows.name(), rows.image() ? schema.image : std::nullopt).named(schema.names);
  return rows.white() ? result.with_white(*rows.white()) : result;
}

/// The schema's columns at their `positions` among `width` columns.
std::vector<Column> placed(const std::vector<Column>& columns, const std::vector<std::size_t>& positions,
                           std::size_t width) {
  if (columns.empty() || positions.empty()) return columns;
  std::vector<Column> result(width);
  for (std::size_t j = 0; j < positions.size(); ++j) {
    if (positions[j] != absent_column) result[positions[j]] = columns[j];
  }
  return result;
}

}  // namespace

Conformed conform(const Schema& schema, const Rows& rows, const Context& context,
                  const std::optional<Rows>& mask) {
  const bool is_table = rows.source().facts().is_table;
  Rows given = is_table ? rows.matched_to(columns_for(schema, rows)).named(schema.names)
                        : rows.aligned_to(schema.width, schema.first_index);
  std::vector<std::size_t> positions;
  if (!is_table) positions = positions_of(schema, given);
  if (const auto absent = std::ranges::count(positions, absent_column); absent > 0)
    context.warn(fmt::format("{} lacks {} of training's genes, which count as 0.", given.name(), absent));
  if (positions.empty() && given.width() != schema.width) {
    throw InputError(
        fmt::format("{} has {} columns, but the model was trained on {}. Give rows like the training rows, "
                    "without labels.",
                    given.name(), given.width(), schema.width));
  }
  if (!is_table) given = coded_array(given, placed(schema.columns, positions, given.width()));
  if (&given.source() != &rows.source()) {
    for (const std::string& warning : given.source().warnings()) context.warn(warning);
  }

  const Rows gappy = mask ? masked(given, *mask, given.image() ? given.image() : schema.image) : given;
  if (schema.has_whole_counts && !gappy.range().whole) {
    refuse_cell(
        gappy, [](float x) { return std::abs(x - std::trunc(x)) > 0; },
        "The model takes raw counts, which are whole numbers: give them without normalising or logarithms");
  }
  const float factor = pixel_divisor(schema, gappy);
  return {reordered(schema, gappy, positions).divided_by(factor), given, factor, std::move(positions)};
}

Matrix Conformed::in_given_order(Matrix results, std::optional<float> filler) const {
  if (positions.empty()) return results;
  Matrix ordered = filler ? Matrix(results.rows(), given.width(), *filler) : given.to_matrix();
  for (std::size_t i = 0; i < results.rows(); ++i) {
    for (std::size_t j = 0; j < positions.size(); ++j) {
      if (positions[j] != absent_column) ordered(i, positions[j]) = results(i, j);
    }
  }
  return ordered;
}

std::vector<Column> columns_for(const Schema& schema, const Rows& rows) {
  if (!schema.columns.empty() || !rows.source().facts().is_table) return schema.columns;
  std::vector<Column> columns;
  if (!schema.names.names.empty() && !rows.names().names.empty()) {
    for (const std::string& name : shared_keys(schema.names, rows.names()).first) columns.push_back({name});
  } else if (rows.width() == schema.width) {
    for (const Column& own : rows.source().columns())
      columns.push_back({.name = own.name, .layout = own.layout});
  } else {  // The table's own guess may have left out a column that is only empty.
    columns = number_columns({}, schema.width);
  }
  return columns;
}

std::vector<Column> columns_in_order_of(const Schema& schema, const Rows& rows) {
  if (rows.source().facts().is_table || schema.columns.empty()) return schema.columns;
  return placed(schema.columns, positions_of(schema, rows), rows.width());
}

}  // namespace cda
