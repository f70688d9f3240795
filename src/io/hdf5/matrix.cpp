#include "io/hdf5/matrix.h"

#include <algorithm>
#include <numeric>

#include "cda/context.h"
#include "data/sparse.h"
#include "io/sparse/spool.h"

namespace cda::hdf5 {
namespace {

constexpr std::size_t entries_in_a_chunk = 1 << 20;
constexpr std::size_t entries_in_a_pass = 1 << 26;

/// Calls visit(line, index, value) for each entry, line by line.
template <class Visit>
void for_each_entry(const StoredMatrix& matrix, const Visit& visit) {
  const Node data = matrix.node["data"];
  const Node indices = matrix.node["indices"];
  const Node pointers = matrix.node["indptr"];
  const auto [lines, length] =
      matrix.is_by_column ? std::pair(matrix.width, matrix.height) : std::pair(matrix.height, matrix.width);
  const std::vector<std::int64_t> starts =
      pointers.read<std::int64_t>(0, std::min(lines + 1, pointers.size()));
  const auto refuse = [&] { matrix.node.refuse("has indices that don't fit its shape. Write it again"); };
  if (starts.size() != lines + 1 || starts[0] != 0 || !std::ranges::is_sorted(starts) ||
      std::cmp_greater(starts.back(), std::min(data.size(), indices.size())))
    refuse();
  const auto total = static_cast<std::size_t>(starts.back());
  for (std::size_t first = 0, line = 0; first < total; first += entries_in_a_chunk) {
    const std::vector<float> values = data.read<float>(first, std::min(entries_in_a_chunk, total - first));
    const std::vector<std::int64_t> places = indices.read<std::int64_t>(first, values.size());
    for (std::size_t k = 0; k < values.size(); ++k) {
      while (std::cmp_less_equal(starts[line + 1], first + k)) ++line;
      if (places[k] < 0 || std::cmp_greater_equal(places[k], length)) refuse();
      visit(line, static_cast<std::size_t>(places[k]), values[k]);
    }
    Interruptible::poll();
  }
}

/// Calls add(row, column, value) row by row. Each pass over the file gathers as many rows as may be held.
template <class Add>
void transpose(const StoredMatrix& matrix, const Add& add) {
  std::vector<std::size_t> starts(matrix.height + 1);
  for_each_entry(matrix,
                 [&](std::size_t /*column*/, std::size_t row, float /*value*/) { ++starts[row + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t first = 0, end = 1; first < matrix.height; first = end++) {
    while (end < matrix.height && starts[end + 1] - starts[first] <= entries_in_a_pass) ++end;
    std::vector<std::pair<std::uint32_t, float>> entries(starts[end] - starts[first]);
    std::vector<std::size_t> next = starts;
    for_each_entry(matrix, [&](std::size_t column, std::size_t row, float value) {
      if (row >= first && row < end) entries.at(next[row]++ - starts[first]) = {column, value};
    });
    for (std::size_t row = first, k = 0; row < end; ++row) {
      for (; k < starts[row + 1] - starts[first]; ++k) add(row, entries[k].first, entries[k].second);
    }
  }
}

template <class Add>
void read_dense(const StoredMatrix& matrix, const Add& add) {
  const std::size_t chunk = 8 * entries_in_a_chunk / matrix.width + 1;
  for (std::size_t first = 0; first < matrix.height; first += chunk) {
    const std::vector<float> values = matrix.node.read<float>(first, std::min(chunk, matrix.height - first));
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (values[k] != 0) add(first + k / matrix.width, k % matrix.width, values[k]);
    }
    Interruptible::poll();
  }
}

}  // namespace

StoredMatrix matrix_at(const Node& node) {
  std::vector<std::size_t> shape = node.is_group() ? std::vector<std::size_t>() : node.shape();
  for (const std::int64_t extent : node.numbers("shape")) shape.push_back(extent);
  if (shape.size() != 2 || shape[0] == 0 || shape[1] == 0)
    node.refuse("is no matrix of cells and genes, or an empty one. Write it again with a current anndata");
  require_sparse_size(shape[0], shape[1], node.file_name());
  return {node, shape[0], shape[1], node.text("encoding-type") == "csc_matrix"};
}

std::vector<float> glimpse_of(const StoredMatrix& matrix) {
  const bool is_sparse = matrix.node.is_group();
  const Node values = is_sparse ? matrix.node["data"] : matrix.node;
  const std::size_t size = is_sparse ? values.size() : matrix.height;
  const std::size_t count = std::min(size, is_sparse ? 30'000 : 300'000 / matrix.width + 1);
  std::vector<float> some;
  for (std::size_t half = 0; half <= 2; ++half)
    std::ranges::copy(values.read<float>((size - count) * half / 2, count), std::back_inserter(some));
  return some;
}

Rows read_rows(const StoredMatrix& matrix, const std::vector<std::size_t>& columns, const std::string& name) {
  require_sparse_size(matrix.height, matrix.width, name);
  constexpr std::uint32_t dropped = UINT32_MAX;
  std::vector<std::uint32_t> new_column(matrix.width, dropped);
  for (std::size_t j = 0; j < columns.size(); ++j) new_column.at(columns[j]) = j;
  SparseSpool spool(columns.size(), name);
  const auto add = [&](std::size_t row, std::size_t column, float value) {
    if (new_column[column] != dropped) spool.add(row, new_column[column], value);
  };
  if (!matrix.node.is_group()) {
    read_dense(matrix, add);
  } else if (matrix.is_by_column) {
    transpose(matrix, add);
  } else {
    for_each_entry(matrix, add);
  }
  return std::move(spool).rows(matrix.height);
}

}  // namespace cda::hdf5
