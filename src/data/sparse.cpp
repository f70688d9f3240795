#include "data/sparse.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "cda/error.h"
#include "data/range_scanner.h"

namespace cda {
namespace {

void require_well_formed(const SparseView& matrix, const std::string& name) {
  const auto& [starts, columns, values, width] = matrix;
  const bool has_all_rows = !starts.empty() && starts.front() == 0 && std::ranges::is_sorted(starts) &&
                            std::cmp_equal(starts.back(), values.size()) && columns.size() == values.size();
  const auto is_inside = [&](std::int32_t j) { return j >= 0 && std::cmp_less(j, matrix.width); };
  if (!has_all_rows || !std::ranges::all_of(columns, is_inside)) {
    throw InputError(fmt::format("{} is damaged: its indices don't fit its shape. Make it again.", name));
  }
  require_sparse_size(starts.size() - 1, width, name);
}

/// Of the cells, which are the sums of their entries.
ValueRange range_of(const SparseView& matrix, const std::string& name) {
  RangeScanner scanner(matrix.width, name);
  std::vector<float> row(matrix.width);
  std::vector<float> cells;
  for (std::size_t i = 0; i + 1 < matrix.starts.size(); ++i) {
    const auto columns = matrix.columns.subspan(matrix.starts[i], matrix.starts[i + 1] - matrix.starts[i]);
    for (std::size_t k = 0; k < columns.size(); ++k) row[columns[k]] += matrix.values[matrix.starts[i] + k];
    cells.assign(columns.size() < matrix.width ? 1 : 0, 0);
    for (const std::int32_t j : columns) {
      cells.push_back(std::exchange(row[j], 0.0F));
      if (!std::isinf(cells.back())) continue;
      throw InputError(
          fmt::format("{} has infinity, or a number too large for float32, at row {}, column {} (counted "
                      "from 1). Replace that value or drop the row.",
                      name, i + 1, j + 1));
    }
    scanner.add(cells);
  }
  return scanner.range();
}

}  // namespace

void require_sparse_size(std::size_t rows, std::size_t columns, const std::string& name) {
  if (rows <= max_sparse_rows && columns <= max_sparse_columns) return;
  throw InputError(fmt::format(
      "{} has {} rows of {} columns, past the limit of {} rows of {}. Drop empty and rare ones first.", name,
      rows, columns, max_sparse_rows, max_sparse_columns));
}

void SparseEntries::transpose() {
  std::swap(height, width);
  std::swap(rows, columns);
}

void SparseEntries::keep_columns(const std::vector<std::size_t>& kept) {
  constexpr std::int32_t dropped = -1;
  std::vector<std::int32_t> new_column(width, dropped);
  for (std::size_t j = 0; j < kept.size(); ++j) new_column[kept[j]] = static_cast<std::int32_t>(j);
  std::size_t size = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (new_column[columns[k]] == dropped) continue;
    rows[size] = rows[k];
    columns[size] = new_column[columns[k]];
    values[size++] = values[k];
  }
  rows.resize(size);
  columns.resize(size);
  values.resize(size);
  width = kept.size();
}

// A counting sort by row.
Rows SparseEntries::to_rows(const std::string& name) const {
  require_sparse_size(height, width, name);
  const auto matrix = std::make_shared<SparseMatrix>(
      SparseMatrix{std::vector<std::int64_t>(height + 1), columns, values, width});
  std::vector<std::int64_t>& starts = matrix->starts;
  for (const std::int32_t i : rows) ++starts[i];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t k = rows.size(); k-- > 0;) {
    const std::int64_t place = --starts[rows[k]];
    matrix->columns[place] = columns[k];
    matrix->values[place] = values[k];
  }
  return sparse_rows(matrix->view(), matrix, name);
}

SparseSource::SparseSource(const SparseView& matrix, std::shared_ptr<const void> owner,
                           const std::string& name)
    : matrix_(matrix), owner_(std::move(owner)) {
  require_well_formed(matrix, name);
  facts_ = {.count = matrix.starts.size() - 1,
            .width = matrix.width,
            .range = range_of(matrix, name),
            .is_sparse = true};
}

void SparseSource::read(std::size_t row, std::span<float> out) const {
  std::ranges::fill(out, 0.0F);
  const std::size_t first = facts_.first_index.value_or(0);
  for (std::int64_t k = matrix_.starts[row]; k < matrix_.starts[row + 1]; ++k) {
    const std::size_t j = matrix_.columns[k] - first;
    if (j < out.size()) out[j] += matrix_.values[k];
  }
}

Rows sparse_rows(const SparseView& matrix, std::shared_ptr<const void> owner, const std::string& name) {
  return Rows(std::make_shared<SparseSource>(matrix, std::move(owner), name), name);
}

}  // namespace cda
